package writable

import (
	"math"
	"unicode/utf16"
)

// Key lists the types that stand for Hadoop's own key classes. Arrays and maps
// are not among them: in Hadoop they have no order, so they cannot be keys.
type Key interface {
	string | Text | []byte | bool | int8 | int16 | int32 | int64 | VInt | VLong | float32 | float64 | Null
}

// A Hasher is a custom key that repeats its Java class's hashCode method,
// usually from [HashCode] or [StringHashCode] of its fields. Arithmetic on
// int32 overflows as Java's does.
type Hasher interface {
	HashCode() int32
}

// Partition picks the reducer that Hadoop's HashPartitioner would. Give it to partition.ByKey.
func Partition[K Key](key K, reducers int) int {
	return reducerFor(HashCode(key), reducers)
}

// PartitionCustom is [Partition] for a custom key.
func PartitionCustom[K Hasher](key K, reducers int) int {
	return reducerFor(key.HashCode(), reducers)
}

func reducerFor(hash int32, reducers int) int {
	return int(hash&math.MaxInt32) % reducers
}

// HashCode returns the hashCode of the Writable that key stands for.
func HashCode[K Key](key K) int32 {
	switch key := any(key).(type) {
	case string:
		return hashBytes(key)
	case Text:
		return hashBytes(key)
	case []byte:
		return hashBytes(key)
	case bool:
		if key {
			return 0
		}
		return 1
	case int8:
		return int32(key)
	case int16:
		return int32(key)
	case int32:
		return key
	case int64:
		return int32(key)
	case VInt:
		return int32(key)
	case VLong:
		return int32(key)
	case float32:
		return int32(floatBits(key))
	case float64:
		return int32(doubleBits(key))
	default: // Null
		return 0
	}
}

func hashBytes[T string | ~[]byte](content T) int32 {
	hash := int32(1)
	for i := range len(content) {
		hash = 31*hash + int32(int8(content[i]))
	}
	return hash
}

// StringHashCode returns the hashCode of a java.lang.String, which is not that
// of a Text.
func StringHashCode(s string) int32 {
	var hash int32
	var units [2]uint16
	for _, r := range s {
		for _, u := range utf16.AppendRune(units[:0], r) {
			hash = 31*hash + int32(u)
		}
	}
	return hash
}
