// Package engine has what the engines below it share. Each runs the jobs of a
// run on a cluster:
//
//	options := &reparto.Options{Engine: hadoop.New(engine.Options{Queue: "etl"})}
//
// Each task starts this same program with the same arguments, and must come to
// the same call of reparto.Run, which there does the task and exits. So what
// comes before that call must be safe to repeat, and need nothing from this
// machine. Programs built on package app have the engines as --engine.
package engine

// Options are the settings of an engine. The zero value of each is a good default.
type Options struct {
	// Queue is YARN's queue.
	Queue string
	// Memory is the size in bytes of each task's container, by default 2 GiB.
	// The job's own budget is half of it.
	Memory int64
	// Cores is how many each task asks for and uses, by default 1.
	Cores int
	// Properties are passed to Hadoop with -D, or to Spark with --conf.
	// Others on the cluster can read them.
	Properties map[string]string

	// Binary names a Linux build of this program, by default the running one.
	Binary string
	// Args are the command line with which a task starts the program, by default
	// this process's. The first run on an engine that they lead to must be this one.
	Args []string

	// Staging is a folder that this process and the tasks can both write to,
	// by default the user's own in HDFS.
	Staging string
	// SharedPaths says that every node sees local paths as this machine does.
	// Otherwise local input is copied to the staging folder, and output from it.
	SharedPaths bool
}
