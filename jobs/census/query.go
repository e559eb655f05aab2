package census

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Query says whom to count, and how. Its zero value counts everyone by district.
type Query struct {
	ByNeighbourhood bool
	// Bands are the last age of each band but the oldest. Each band is counted
	// apart, by a reducer of its own.
	Bands []int
	// Ages, if set, leaves out everyone else.
	Ages *Ages
	// Who is "spanish" or "foreign", and Sex is "men" or "women". Empty is all.
	Who, Sex string
	// Top, if above 0, keeps that many of the largest totals, largest first.
	Top int
	// Partitioner is one of [Partitioners]; by default "hash".
	// It changes each reducer's load, and never the totals.
	Partitioner string
}

// Ages are those from From to To, both included.
type Ages struct{ From, To int }

// Partitioners returns the choices of [Query.Partitioner].
func Partitioners() []string { return []string{"hash", "age", "random", "balanced"} }

// Check reports what is wrong with the query.
func (q Query) Check() error {
	for i, limit := range q.Bands {
		if limit < 0 || limit >= MaxAge || i > 0 && limit <= q.Bands[i-1] {
			return fmt.Errorf("the limits of age bands must ascend from 0 to %d, as in 25,50,75", MaxAge-1)
		}
	}
	switch {
	case q.Bands != nil && q.Partitioner != "":
		return errors.New("each age band has its own reducer, so there is no partitioner to choose")
	case q.Ages != nil && (q.Ages.From < 0 || q.Ages.From > q.Ages.To):
		return fmt.Errorf("there are no ages from %d to %d", q.Ages.From, q.Ages.To)
	case q.Top < 0:
		return errors.New("the number of top rows is negative")
	}
	return errors.Join(
		oneOf("who", q.Who, "spanish", "foreign"),
		oneOf("sex", q.Sex, "men", "women"),
		oneOf("partitioner", q.Partitioner, Partitioners()...),
	)
}

func oneOf(what, value string, choices ...string) error {
	if value != "" && !slices.Contains(choices, value) {
		return fmt.Errorf("unknown %s %q; the choices are %s", what, value, strings.Join(choices, ", "))
	}
	return nil
}

func (q Query) needsAge() bool { return q.Ages != nil || q.Bands != nil || q.Partitioner == "age" }

func (q Query) includes(age int) bool {
	return q.Ages == nil || q.Ages.From <= age && age <= q.Ages.To
}

// unread lists the fields of a row that the query does without.
func (q Query) unread() []string {
	fields := slices.Concat(
		map[string][]string{"spanish": {"ForeignMen", "ForeignWomen"}, "foreign": {"SpanishMen", "SpanishWomen"}}[q.Who],
		map[string][]string{"men": {"SpanishWomen", "ForeignWomen"}, "women": {"SpanishMen", "ForeignMen"}}[q.Sex],
	)
	if !q.ByNeighbourhood {
		fields = append(fields, "Neighbourhood")
	}
	if !q.needsAge() {
		fields = append(fields, "Age")
	}
	return fields
}

// bandName is "0-25" or "76-".
func (q Query) bandName(band int) string {
	from := 0
	if band > 0 {
		from = q.Bands[band-1] + 1
	}
	switch {
	case q.Bands == nil:
		return ""
	case band == len(q.Bands):
		return fmt.Sprintf("%d-", from)
	}
	return fmt.Sprintf("%d-%d", from, q.Bands[band])
}

func bandOf(limits []int, age int) int {
	band, _ := slices.BinarySearch(limits, age)
	return band
}
