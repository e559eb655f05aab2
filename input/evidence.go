package input

import (
	"cmp"
	"fmt"
	"slices"
)

// A Clue is a cell that bears on a question that only the whole file can
// settle, such as whether 01/02/2020 is in January. One with no Flag has a
// currency as its Reading, and a column may have only one.
type Clue struct {
	Flag    string // the flag that would settle the question: "--date-order"
	Reading string // that flag's value for this cell: "dmy"
	Assumed bool   // the cell could be read either way, and Reading is a guess
	Key     bool   // the guess went into a key that has to equal those of other files
	Column  string
	Text    string
	Offset  int64
	Line    int64
}

// Evidence holds the earliest Clue of each kind from one file.
// It travels between tasks as JSON.
type Evidence struct {
	Clues []Clue
}

// Add records a clue, unless an earlier one says the same.
func (e *Evidence) Add(clue Clue) {
	for i, old := range e.Clues {
		if old.Flag == clue.Flag && old.Reading == clue.Reading && old.Assumed == clue.Assumed && old.Key == clue.Key && old.Column == clue.Column {
			if clue.Offset < old.Offset {
				e.Clues[i] = clue
			}
			return
		}
	}
	e.Clues = append(e.Clues, clue)
}

// Verdict returns an *Error if a guess mattered and the file contradicts it or
// never decides it. A column's own cells decide; failing those, the other
// columns do if they agree; failing those, a clue with no column does.
func (e *Evidence) Verdict() error {
	clues := slices.SortedStableFunc(slices.Values(e.Clues), func(a, b Clue) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Column, b.Column))
	})
	for i, clue := range clues {
		var err error
		switch {
		case clue.Assumed:
			err = judge(clue, proofs(clues, clue))
		case clue.Flag == "":
			err = sameCurrency(clue, clues[:i])
		}
		if err != nil {
			return &Error{Line: clue.Line, Offset: clue.Offset, Column: clue.Column, Err: err}
		}
	}
	return nil
}

// Conflict returns an *Error if a guess that this file bears out is at odds with
// the clues of another file of the run.
func (e *Evidence) Conflict(other *Evidence, otherName string) error {
	for _, guess := range e.Clues {
		if !guess.Assumed {
			continue
		}
		unproven := !slices.ContainsFunc(proofs(e.Clues, guess), func(clue Clue) bool { return clue.Column != "" })
		for _, clue := range other.Clues {
			var err error
			switch {
			case clue.Flag != guess.Flag || clue.Reading == guess.Reading:
			case guess.Key && clue.Key:
				err = fmt.Errorf("%q would not equal the same key in %s, since the two files write numbers or dates differently; "+
					"make the key upper(x) to compare text, or x + 0 to compare values", guess.Text, otherName)
			case unproven && !clue.Assumed && clue.Column == guess.Column:
				err = fmt.Errorf("%q can be read in two ways, and only %s of %s says which; pass %s %s", guess.Text, clue.describe(), otherName, clue.Flag, clue.Reading)
			}
			if err != nil {
				return &Error{Line: guess.Line, Offset: guess.Offset, Column: guess.Column, Err: err}
			}
		}
	}
	return nil
}

func sameCurrency(amount Clue, earlier []Clue) error {
	for _, other := range earlier {
		if other.Flag == "" && other.Column == amount.Column {
			return fmt.Errorf("%q is in another currency than %s; give the currency a column of its own", amount.Text, other.describe())
		}
	}
	return nil
}

// proofs returns the clues that decide a guess.
func proofs(clues []Clue, guess Clue) []Clue {
	var own, others, usual []Clue
	for _, clue := range clues {
		switch {
		case clue.Assumed || clue.Flag != guess.Flag:
		case clue.Column == guess.Column:
			own = append(own, clue)
		case clue.Column != "":
			others = append(others, clue)
		default:
			usual = append(usual, clue)
		}
	}
	switch {
	case own != nil:
		return own
	case others != nil:
		return others
	}
	return usual
}

var readings = map[string][2]string{"--decimal": {"point", "comma"}, "--date-order": {"dmy", "mdy"}}

func judge(guess Clue, proofs []Clue) error {
	both := readings[guess.Flag]
	choice := fmt.Sprintf("pass %s %s or %[1]s %[3]s", guess.Flag, both[0], both[1])
	against := slices.IndexFunc(proofs, func(clue Clue) bool { return clue.Reading != guess.Reading })
	inFavour := slices.IndexFunc(proofs, func(clue Clue) bool { return clue.Reading == guess.Reading })
	switch {
	case len(proofs) == 0:
		return fmt.Errorf("%q can be read in two ways, and nothing in the file says which; %s", guess.Text, choice)
	case against < 0:
		return nil
	case inFavour < 0:
		return fmt.Errorf("%q can be read in two ways, and only %s says which; pass %s %s",
			guess.Text, proofs[against].describe(), guess.Flag, proofs[against].Reading)
	}
	return fmt.Errorf("%q can be read in two ways, and the file has both %s and %s; correct it, or %s",
		guess.Text, proofs[inFavour].describe(), proofs[against].describe(), choice)
}

func (c Clue) describe() string {
	text := fmt.Sprintf("%q in column %s", c.Text, c.Column)
	if c.Line > 0 {
		text += fmt.Sprintf(" of line %d", c.Line)
	}
	return text
}
