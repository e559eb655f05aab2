package table_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/format/csv"
	"github.com/reparto/reparto/table"
)

// checkColumn compares what is read of many rows at once with what each row gives.
func checkColumn(t *testing.T, rows []table.Row) (quick int) {
	keys, numbers := make([][]byte, len(rows)), make([]reparto.Null[decimal.Decimal], len(rows))
	for i := range keys {
		keys[i] = append(make([]byte, 0, 1+i%64), '<')
	}
	otherKeys, otherNumbers := table.AppendKeys(keys, rows, 0, nil), table.Numbers(numbers, rows, 0, nil)
	for i, row := range rows {
		want := []byte{'<'}
		if !slices.Contains(otherKeys, i) {
			want = row.AppendKey(want, 0)
		}
		if !bytes.Equal(keys[i], want) {
			t.Errorf("the key of %q is %q, not %q", row.Raw(0), keys[i], want)
		}
		number, ok, err := row.Number(0)
		if !slices.Contains(otherNumbers, i) && (err != nil || numbers[i].Valid != ok || !numbers[i].Value.Equal(number)) {
			t.Errorf("%q is %v, not %v, %v, %v", row.Raw(0), numbers[i], number, ok, err)
		}
	}
	return 2*len(rows) - len(otherKeys) - len(otherNumbers)
}

func TestColumnsAgreeWithRows(t *testing.T) {
	cells := append([]string{"12", "7.25", "2020-02-30", "2020-02-03 ", "0020-02-03", "2020-12-25T04:00:00", strings.Repeat("w", 31), strings.Repeat("w", 32)}, inKeyOrder...)
	r := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	text.WriteString("k;v\n")
	for range 3000 {
		text.WriteString(strings.Repeat("x;"+cells[r.IntN(len(cells))]+strings.Repeat(" ", r.IntN(5)/4)+"\n", 1+r.IntN(3)))
	}
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, options := range []table.Options{{Decimal: "point"}, {Decimal: "comma", DateOrder: "mdy", Missing: []string{"12"}}} {
		options.Formats = []table.Format{csv.Format{Skip: csv.NoTitle}}
		quick, err := reparto.Collect(t.Context(), reparto.Job[table.Row, bool, int, reparto.Pair[bool, int]]{
			SetupBatch: func(*reparto.Emitter[bool, int]) (func(*reparto.Batch[table.Row, bool, int]), error) {
				return func(b *reparto.Batch[table.Row, bool, int]) {
					clear(b.Values)
					b.Values[0] = checkColumn(t, b.Records[len(b.Records)/8:])
				}, nil
			},
			Combine: reparto.Add[int],
		}.From(reparto.Read(table.Rows([]string{"v"}, false, options), path)), nil)
		if err != nil || quick[0].Value < 1500 {
			t.Errorf("%v cells were read by column, and the error is %v", quick, err)
		}
	}
}
