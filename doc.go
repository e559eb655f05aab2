// Package reparto is MapReduce for Go: typed jobs that run inside your program,
// or from the same binary on Hadoop or Spark, with the same output.
//
// # Jobs
//
// A [Job] has up to three functions. Map turns a record into pairs of a key and
// a value. Combine, if there is one, merges two values of the same key. Reduce
// gets the pairs of each group, in key order, and writes the results.
//
// Keys and values are plain Go types, and need no code: see package codec.
// A struct key sorts by its fields in order, and GroupBy names the leading
// fields that make a group. That is all that a secondary sort takes.
//
// # Running
//
// A [Source] is records that can be read: files by [Read], a [Slice], or the
// results of a job by [Job.From]. So jobs chain with no text in between.
// Nothing happens until [Run] writes a Source to a [Sink], or [Collect]
// returns it. Package app turns a job into a program with flags.
//
// # Guarantees
//
// Given a Map without state and an exact Combine, the output's bytes do not
// depend on the workers, the memory, the split size or the engine. Without
// Combine, the values of equal keys arrive in input order. Output appears whole
// or not at all.
//
// Map and Reduce are called from many goroutines at once. State belongs to a
// task: SetupMap and SetupReduce make it.
//
// A string, struct, slice or map that your code is given is yours to keep.
// Only a []byte is borrowed: it is valid until the function returns, or until
// the next turn of a loop over a group.
package reparto
