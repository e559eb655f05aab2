// Package writable reads and writes Go values as Hadoop's Writables, byte for
// byte, and partitions keys as Hadoop's HashPartitioner does.
//
// A Go type stands for a class in org.apache.hadoop.io:
//
//	string, Text     Text
//	[]byte           BytesWritable
//	bool             BooleanWritable
//	int8             ByteWritable
//	int16            ShortWritable
//	int32            IntWritable
//	int64            LongWritable
//	VInt             VIntWritable
//	VLong            VLongWritable
//	float32          FloatWritable
//	float64          DoubleWritable
//	Null             NullWritable
//	[]T              ArrayWritable
//	map[K]V, Map     MapWritable
//
// Go's int is refused, since it could mean either width.
//
// A struct stands for a custom Writable whose write method writes the fields in
// order, and names its class by being a [Custom]. A field takes the same bytes
// whether Java holds it as a Writable or as a plain value: int32 is writeInt,
// string is Text.writeString, VInt is WritableUtils.writeVInt and [UTF] is
// writeUTF.
package writable

// VInt is a VIntWritable.
type VInt int32

// VLong is a VLongWritable.
type VLong int64

// Null is a NullWritable, which takes no bytes.
type Null = struct{}

// Text is a Text that is borrowed, like a []byte, where a string is copied.
type Text []byte

// UTF is a field that Java writes with DataOutput.writeUTF.
type UTF string

// Map is a MapWritable whose keys and values may be of any class, in the order
// of its bytes. A Go map is written in the order of its encoded keys instead.
type Map []Entry

// An Entry is a key and a value of a [Map]. When read, each has the first Go
// type that the package comment lists for its class, or is a Map. Arrays and
// custom classes can only be read into a Go map of their own type.
type Entry struct{ Key, Value any }

// A Custom type stands for a Java class of your own: a struct for a Writable,
// or a slice for a subclass of ArrayWritable.
type Custom interface {
	// JavaClass returns the class's full name, whatever the value.
	JavaClass() string
}

const hadoopIO = "org.apache.hadoop.io."
