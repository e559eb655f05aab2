package parquet

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/reparto/reparto/internal/unpack"
)

// A Codec is a way of compressing the pages of a file.
type Codec int

// The codecs that can be written. The default is Snappy.
const (
	Snappy Codec = iota
	Gzip
	Zstd
	None
)

func (c Codec) compressor() (compress.Codec, error) {
	codecs := []compress.Codec{Snappy: &parquet.Snappy, Gzip: &parquet.Gzip, Zstd: &parquet.Zstd, None: &parquet.Uncompressed}
	if c < 0 || int(c) >= len(codecs) {
		return nil, fmt.Errorf("parquet: there is no codec %d", c)
	}
	return codecs[c], nil
}

// A limited codec stops at a limit, where the library's own grow without one.
type limited struct {
	compress.Codec
	decode unpack.Func
	limit  int
}

func (l limited) Decode(dst, src []byte) ([]byte, error) { return l.decode(dst, src, l.limit) }

func limitedCodecs(limit int) []compress.Codec {
	return []compress.Codec{
		limited{&parquet.Snappy, unpack.Snappy, limit},
		limited{&parquet.Zstd, unpack.Zstd, limit},
		limited{&parquet.Gzip, gunzip, limit},
		limited{&parquet.Brotli, unbrotli, limit},
		limited{&parquet.Lz4Raw, unlz4, limit},
		limited{parquet.LookupCompressionCodec(format.Lz4), unlz4Hadoop, limit},
	}
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func gunzip(dst, src []byte, limit int) ([]byte, error) {
	z := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(z)
	if err := z.Reset(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	return unpack.ReadAll(dst, z, limit)
}

func unbrotli(dst, src []byte, limit int) ([]byte, error) {
	return unpack.ReadAll(dst, brotli.NewReader(bytes.NewReader(src)), limit)
}

// unlz4 stays within dst, which has the size that the page's header gives.
func unlz4(dst, src []byte, _ int) ([]byte, error) {
	n, err := lz4.UncompressBlock(src, dst)
	return dst[:max(n, 0)], err
}

// unlz4Hadoop reads blocks that each follow their two lengths. Some writers put
// one bare block under the same codec.
func unlz4Hadoop(dst, src []byte, limit int) ([]byte, error) {
	done, rest := 0, src
	for len(rest) >= 8 {
		plain, packed := int64(be.Uint32(rest)), int64(be.Uint32(rest[4:]))
		if rest = rest[8:]; packed > int64(len(rest)) {
			break
		}
		n, err := lz4.UncompressBlock(rest[:packed], dst[done:])
		if err != nil || int64(n) != plain {
			break
		}
		if done, rest = done+n, rest[packed:]; len(rest) == 0 {
			return dst[:done], nil
		}
	}
	return unlz4(dst, src, limit)
}
