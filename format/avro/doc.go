// Package avro reads and writes Avro container files, as rows with [Format] and
// as Go values with [Structs]. [Value] makes Avro the codec of a job's values.
//
// A file is split at its sync markers, and its blocks are decoded in parallel.
// It may be compressed with deflate, snappy, zstandard, bzip2 or xz. A block,
// compressed or not, may be as large as the job's longest record or 16 MiB,
// whichever is more. Values may nest 100 deep.
//
// The files that are written depend on their records alone: the sync marker
// comes from the header, and the entries of maps are sorted.
package avro
