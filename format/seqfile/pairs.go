package seqfile

import (
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/output"
	"github.com/reparto/reparto/writable"
)

// Pairs is the [input.Format] and [output.Format] of files whose classes are
// those of K and V. Package [writable] says which class each Go type stands for.
// The fields say how to write; a file says how it is read.
type Pairs[K, V any] struct {
	// Codec compresses records in blocks of about a megabyte.
	Codec Codec
	// PerRecord has Codec compress each value by itself instead, as Hadoop's
	// RECORD type does. That saves less, and is slower to read.
	PerRecord bool
}

// Open implements [input.Format].
func (Pairs[K, V]) Open(file *input.File, request input.Request) (input.Feed[reparto.Pair[K, V]], error) {
	c, err := newPairCodec[K, V]()
	if err != nil {
		return nil, err
	}
	f, err := newFramer(file, request)
	if err != nil {
		return nil, err
	}
	if f.keyClass != c.key.Class() || f.valueClass != c.value.Class() {
		return nil, f.errorAt(0, fmt.Errorf("the file has keys of %q and values of %q, but the job reads %s (%v) and %s (%v): use the Go types that stand for the file's classes",
			f.keyClass, f.valueClass, c.key.Class(), reflect.TypeFor[K](), c.value.Class(), reflect.TypeFor[V]()))
	}
	return &feed[reparto.Pair[K, V]]{framer: f, newBatcher: func() (batcher[reparto.Pair[K, V]], error) {
		c, err := newPairCodec[K, V]()
		if err != nil {
			return nil, err
		}
		c.key.Limit, c.value.Limit = f.request.MaxRecord, f.request.MaxRecord
		return &pairBatcher[K, V]{pairCodec: c, pairs: make([]reparto.Pair[K, V], batchRecords)}, nil
	}}, nil
}

// NewEncoder implements [output.Format].
func (p Pairs[K, V]) NewEncoder() (output.Encoder[reparto.Pair[K, V]], error) {
	c, err := newPairCodec[K, V]()
	if err != nil {
		return nil, err
	}
	appendValue := c.value.Append
	if p.Codec < None || p.Codec > Zstd || p.Codec == None && p.PerRecord {
		return nil, errors.New("seqfile: to compress, set Codec to Deflate, Gzip, Snappy or Zstd")
	}
	if p.PerRecord {
		compress, err := newCompressor(p.Codec)
		if err != nil {
			return nil, err
		}
		var plain []byte
		appendValue = func(dst []byte, value *V) (_ []byte, err error) {
			if plain, err = c.value.Append(plain[:0], value); err != nil {
				return nil, err
			}
			return compress(dst, plain)
		}
	}
	return func(dst []byte, pair *reparto.Pair[K, V]) ([]byte, error) {
		record, err := c.key.Append(be.AppendUint64(dst, 0), &pair.Key)
		if err != nil {
			return dst, fmt.Errorf("key: %w", err)
		}
		keyEnd := len(record)
		if record, err = appendValue(record, &pair.Value); err != nil {
			return dst, fmt.Errorf("value: %w", err)
		}
		if err := putPrefix(record[len(dst):], keyEnd-len(dst)-prefixSize); err != nil {
			return dst, err
		}
		return record, nil
	}, nil
}

// NewWriter implements [output.Format].
func (p Pairs[K, V]) NewWriter(w io.Writer) (io.WriteCloser, error) {
	c, err := newPairCodec[K, V]()
	if err != nil {
		return nil, err
	}
	return newWriter(w, header{
		keyClass: c.key.Class(), valueClass: c.value.Class(),
		codec: p.Codec, blocks: p.Codec != None && !p.PerRecord,
	})
}

type pairCodec[K, V any] struct {
	key   *writable.Codec[K]
	value *writable.Codec[V]
}

func newPairCodec[K, V any]() (c pairCodec[K, V], err error) {
	if c.key, err = writable.NewCodec[K](); err == nil {
		c.value, err = writable.NewCodec[V]()
	}
	return c, err
}

type pairBatcher[K, V any] struct {
	pairCodec[K, V]
	pairs []reparto.Pair[K, V]
	len   int
}

func (b *pairBatcher[K, V]) add(key, value []byte) (string, error) {
	pair := &b.pairs[b.len]
	if err := b.key.Decode(key, &pair.Key); err != nil {
		return "key", err
	}
	if err := b.value.Decode(value, &pair.Value); err != nil {
		return "value", err
	}
	b.len++
	return "", nil
}

func (b *pairBatcher[K, V]) deliver(to input.Receiver[reparto.Pair[K, V]], origin input.Origin) error {
	pairs := b.pairs[:b.len]
	b.len = 0
	return to.Records(pairs, origin)
}
