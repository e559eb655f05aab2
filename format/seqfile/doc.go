// Package seqfile reads and writes Hadoop's SequenceFiles: as typed pairs with
// [Pairs], or as the columns key and value with [Format].
//
// A file starts with a header that names the Java classes of its keys and
// values, its codec, and a 16-byte sync marker. Records follow, either one by
// one with the marker between some of them, or in compressed blocks that each
// start with the marker. A split reads from the first marker at or after its
// start to the first at or after its end.
package seqfile
