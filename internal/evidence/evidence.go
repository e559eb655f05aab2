// Package evidence judges the guesses by which numbers and dates were read.
package evidence

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reparto/reparto/input"
)

// A File holds the earliest clue of each kind from one file. It travels between tasks.
type File struct {
	Clues []input.Clue
}

// Add records a clue, unless an earlier one says the same.
func (e *File) Add(clue input.Clue) {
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

// Verdict returns an *input.Error if a guess mattered and the file contradicts it or
// never decides it. A column's own cells decide; failing those, the other
// columns do if they agree; failing those, a clue with no column does.
func (e *File) Verdict() error {
	clues := slices.SortedStableFunc(slices.Values(e.Clues), func(a, b input.Clue) int {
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
			return &input.Error{Line: clue.Line, Offset: clue.Offset, Column: clue.Column, Err: err}
		}
	}
	return nil
}

// Conflict returns an *input.Error if a guess that this file bears out is at odds with
// the clues of another file of the run.
func (e *File) Conflict(other *File, otherName string) error {
	for _, guess := range e.Clues {
		if !guess.Assumed {
			continue
		}
		unproven := !slices.ContainsFunc(proofs(e.Clues, guess), func(clue input.Clue) bool { return clue.Column != "" })
		for _, clue := range other.Clues {
			var err error
			switch {
			case clue.Flag != guess.Flag || clue.Reading == guess.Reading:
			case guess.Key && clue.Key:
				err = fmt.Errorf("%q would not equal the same key in %s, since the two files write numbers or dates differently; "+
					"make the key upper(x) to compare text, or x + 0 to compare values", guess.Text, otherName)
			case unproven && !clue.Assumed && clue.Column == guess.Column:
				err = fmt.Errorf("%q can be read in two ways, and only %s of %s says which; pass %s %s", guess.Text, describe(clue), otherName, clue.Flag, clue.Reading)
			}
			if err != nil {
				return &input.Error{Line: guess.Line, Offset: guess.Offset, Column: guess.Column, Err: err}
			}
		}
	}
	return nil
}

func sameCurrency(amount input.Clue, earlier []input.Clue) error {
	for _, other := range earlier {
		if other.Flag == "" && other.Column == amount.Column {
			return fmt.Errorf("%q is in another currency than %s; give the currency a column of its own", amount.Text, describe(other))
		}
	}
	return nil
}

// proofs returns the clues that decide a guess.
func proofs(clues []input.Clue, guess input.Clue) []input.Clue {
	var own, others, usual []input.Clue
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

func judge(guess input.Clue, proofs []input.Clue) error {
	both := readings[guess.Flag]
	choice := fmt.Sprintf("pass %s %s or %[1]s %[3]s", guess.Flag, both[0], both[1])
	against := slices.IndexFunc(proofs, func(clue input.Clue) bool { return clue.Reading != guess.Reading })
	inFavour := slices.IndexFunc(proofs, func(clue input.Clue) bool { return clue.Reading == guess.Reading })
	switch {
	case len(proofs) == 0:
		return fmt.Errorf("%q can be read in two ways, and nothing in the file says which; %s", guess.Text, choice)
	case against < 0:
		return nil
	case inFavour < 0:
		return fmt.Errorf("%q can be read in two ways, and only %s says which; pass %s %s",
			guess.Text, describe(proofs[against]), guess.Flag, proofs[against].Reading)
	}
	return fmt.Errorf("%q can be read in two ways, and the file has both %s and %s; correct it, or %s",
		guess.Text, describe(proofs[inFavour]), describe(proofs[against]), choice)
}

func describe(c input.Clue) string {
	text := fmt.Sprintf("%q in column %s", c.Text, c.Column)
	if c.Line > 0 {
		text += fmt.Sprintf(" of line %d", c.Line)
	}
	return text
}
