// Sessions cuts a web log into each user's sessions, by secondary sort.
package main

import (
	"flag"
	"time"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
)

// A visit is both a row of the log and the key: by user, and then by time.
type visit struct {
	User string
	Time time.Time
}

type session struct {
	User       string
	Start, End time.Time
	Pages      int
}

var gap = flag.Duration("gap", 30*time.Minute, "the longest pause within a session")

func main() {
	app.Main(reparto.Job[visit, visit, struct{}, session]{
		Map: func(v visit, out *reparto.Emitter[visit, struct{}]) error {
			out.Emit(v, struct{}{})
			return nil
		},
		GroupBy: []string{"User"},
		Reduce: func(user *reparto.Group[visit, struct{}], out *reparto.Output[session]) error {
			first := user.Key()
			s := session{User: first.User, Start: first.Time, End: first.Time}
			for v := range user.All() {
				if v.Time.Sub(s.End) > *gap {
					out.Write(s)
					s.Start, s.Pages = v.Time, 0
				}
				s.End = v.Time
				s.Pages++
			}
			out.Write(s)
			return nil
		},
	})
}
