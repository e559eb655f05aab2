// Package interop holds the tests of Writables and SequenceFiles against real
// Hadoop. By default they use the files in testdata, which Hadoop wrote. Under
// scripts/test-interop they run Hadoop itself, through the Java program in src.
package interop
