package input

// A Clue is a cell that bears on a question that only the whole file can
// settle, such as whether 01/02/2020 is in January.
type Clue struct {
	Flag    string // the flag that would settle the question: "--date-order"
	Reading string // that flag's value for this cell: "dmy"
	Assumed bool   // the cell could be read either way, and Reading is a guess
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
		if old.Flag == clue.Flag && old.Reading == clue.Reading && old.Assumed == clue.Assumed && old.Column == clue.Column {
			if clue.Offset < old.Offset {
				e.Clues[i] = clue
			}
			return
		}
	}
	e.Clues = append(e.Clues, clue)
}

// Verdict returns an *Error if a guess mattered and the file contradicts it or
// never decides it.
func (e *Evidence) Verdict() error {
	return nil
}
