// Package stats describes what a run did, or is doing.
package stats

import "time"

// Skipped starts the name of each counter of records that were read and left
// out, such as "skipped: blank rows". A job may add counters of its own.
const Skipped = "skipped: "

// Rejected counts the bad records that went to the file of rejects.
const Rejected = Skipped + "rejected rows"

// A Run is the account of a finished run.
type Run struct {
	// Stages has one entry for each job, in the order that they ran.
	Stages []Stage
	// Counters are summed over all tasks and stages.
	Counters map[string]int64
	// Read counts the records of the input files, the rejected ones included.
	Read int64
	// Written counts the records of the result.
	Written int64
	Elapsed time.Duration
}

// A Stage is the account of one job.
type Stage struct {
	Name         string
	Read         int64 // records given to Map
	Written      int64
	InputBytes   int64
	SpilledBytes int64
	Phases       []Phase
	Reducers     []Reducer // none for a map-only job
	// Application is the cluster's name for the job, if it ran on one.
	Application string
}

// A Phase is one step of a job, such as "map".
type Phase struct {
	Name    string
	Elapsed time.Duration
}

// A Reducer is the load of one partition.
type Reducer struct {
	Records  int64 // emitted by Map, before any Combine
	Groups   int64
	Bytes    int64         // of the keys and values that reached it
	Elapsed  time.Duration // summed over the workers that shared it
	Heaviest []Key         // the groups with the most records, most first
}

// A Key is a group and its number of records.
type Key struct {
	Name    string
	Records int64
}

// Progress says how far a phase has come.
type Progress struct {
	Stage, Stages int // Stage counts from 1
	Phase         string
	// Done and Total are bytes. Total is 0 if it is not known, as for a pipe.
	Done, Total int64
}
