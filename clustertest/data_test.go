package clustertest

import (
	"fmt"
	"strings"
)

const (
	splitSize = 100_000
	rows      = 1500 // of about 200 bytes, so three splits
	lateRow   = 1400
)

// With three of anything, one of four reducers has nothing.
var shopNames = []string{"north", "south", "west"}

// note is a cell that takes most of a row and has five lines.
func note(i int) string {
	return fmt.Sprintf(`"row %04d said ""hello""`, i) + strings.Repeat("\nand then a line, with a comma; and more", 4) + `"`
}

const linesPerRow = 5

// lineOf is where a row starts, below a header.
func lineOf(row int) int { return 2 + linesPerRow*row }

// rowsOf makes a file of three splits, each of which ends within quotes.
func rowsOf(header string, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range rows {
		text.WriteString(row(i) + "\n")
	}
	for all := text.String(); ; all += "\n" {
		if (len(all)+splitSize/2)/splitSize != 3 {
			panic(fmt.Sprint("not three splits: ", len(all)))
		}
		cutsANote := func(at int) bool {
			return strings.Count(all[:at], `"`)%2 == 1 && !strings.Contains(all[at:at+45], `"`)
		}
		if cutsANote(len(all)/3) && cutsANote(2*len(all)/3) {
			return all
		}
	}
}

func saleRow(i int) string { return fmt.Sprintf("%d,%s,%d,%s", i, shopNames[i*i%5%3], i*7%13, note(i)) }

// salesWith has other cells than usual before the notes of some rows.
func salesWith(odd map[int]string) string {
	return rowsOf("id,shop,amount,note", func(i int) string {
		if cells, ok := odd[i]; ok {
			return cells + "," + note(i)
		}
		return saleRow(i)
	})
}

// usualFiles are in the folder of every test.
func usualFiles() map[string]string {
	return map[string]string{
		"sales.csv": salesWith(nil),
		"shops.csv": "shop,town\nnorth,Burgos\nsouth,Segovia\nwest,Zamora\n",
		"air.csv": rowsOf("DIA;CO (mg/m3);PROVINCIA;ESTACIÓN", func(i int) string {
			return fmt.Sprintf("25/12/%d;%d.%d;%s;%s", 1997+i%3, i*31%17, i%10, []string{"ÁVILA", "BURGOS", "LEÓN", "SORIA"}[i/7%4], note(i))
		}),
		"census.csv": rowsOf("DESC_DISTRITO;DESC_BARRIO;COD_EDAD_INT;EspanolesHombres;EspanolesMujeres;ExtranjerosHombres;ExtranjerosMujeres", func(i int) string {
			return fmt.Sprintf("%s;%s;%d;%d;%d;;%d", []string{"CENTRO", "RETIRO", "USERA"}[i%3], note(i), i*13%100, i%9, i%5, i%2)
		}),
	}
}

// misleading has a cell that swallows a whole split. Its lines look like rows,
// some of them bad, so no task can guess where it starts.
func misleading() string {
	var text strings.Builder
	text.WriteString("id,shop,amount,note\n")
	for i := 0; text.Len() < 4*splitSize; i++ {
		if i == 4000 {
			text.WriteString("0,west,5,\"" + strings.Repeat("1,east,2,fine\n2,east,many,bad\n", 8000) + "\"\n")
		}
		fmt.Fprintf(&text, "%d,%s,%d,plain\n", i, shopNames[i%3], i%11)
	}
	return text.String()
}
