package codec

// Null is a T that may be absent. The zero Null is absent, and sorts before
// every valid one. Value is ignored when Valid is false.
type Null[T any] struct {
	Value T
	Valid bool `codec:"null"` // The tag also marks types defined from Null.
}

// Some returns a valid Null that holds v.
func Some[T any](v T) Null[T] { return Null[T]{Value: v, Valid: true} }

// Or returns the value if it is valid, and def otherwise.
func (n Null[T]) Or(def T) T {
	if n.Valid {
		return n.Value
	}
	return def
}
