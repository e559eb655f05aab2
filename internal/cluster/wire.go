package cluster

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// A frame's key is four numbers of four bytes: where Hadoop is to send it, the
// partition, the map task, and the chunk. A map task's last frame for each
// partition has endOfTask for its chunk, and for its value the number of chunks,
// or mapFailed. So every reducer has input, which Hadoop needs to hear from it.
const (
	keyLen    = 16
	endOfTask = math.MaxUint32
	mapFailed = math.MaxUint32
)

const pipeBuffer = 256 << 10

// hadoopRoute returns the bytes that Hadoop's BinaryPartitioner sends to a
// partition. Its hash starts at 1, and multiplies by 31 before it adds each byte.
func hadoopRoute(partition, reducers int) []byte {
	const start = 31 * 31 * 31 * 31
	n := ((partition-start)%reducers + reducers) % reducers
	return []byte{byte(n / (31 * 31 * 31)), byte(n / (31 * 31) % 31), byte(n / 31 % 31), byte(n % 31)}
}

// A sender writes the frames of one map task.
type sender struct {
	to     *bufio.Writer
	source int
	chunks []uint32 // so far, by partition
	bytes  int64
}

func newSender(to io.Writer, source, reducers int) *sender {
	return &sender{to: bufio.NewWriterSize(to, pipeBuffer), source: source, chunks: make([]uint32, reducers)}
}

func (s *sender) send(partition int, chunk []byte) error {
	s.chunks[partition]++
	s.bytes += int64(len(chunk))
	return s.frame(partition, s.chunks[partition]-1, chunk)
}

// end tells each reducer what it should have had.
func (s *sender) end(failed bool) error {
	for partition, count := range s.chunks {
		if failed {
			count = mapFailed
		}
		if err := s.frame(partition, endOfTask, binary.BigEndian.AppendUint32(nil, count)); err != nil {
			return err
		}
	}
	return s.to.Flush()
}

func (s *sender) frame(partition int, chunk uint32, value []byte) error {
	header := append(binary.BigEndian.AppendUint32(nil, keyLen), hadoopRoute(partition, len(s.chunks))...)
	for _, n := range [...]uint32{uint32(partition), uint32(s.source), chunk, uint32(len(value))} {
		header = binary.BigEndian.AppendUint32(header, n)
	}
	_, _ = s.to.Write(header) // the next Write repeats any error
	_, err := s.to.Write(value)
	return err
}

var (
	errBadFrame  = errors.New("the cluster's shuffle delivered something other than what the map tasks sent")
	errMapFailed = errors.New("a map task has failed")
)

// A receiver reads the frames of one reduce task.
type receiver struct {
	from      *bufio.Reader
	maps      int
	partition int
	bytes     int64
}

const headerLen = 4 + keyLen + 4

// newReceiver waits for the first frame, which says what the partition is.
func newReceiver(from io.Reader, maps, reducers int) (*receiver, error) {
	r := &receiver{from: bufio.NewReaderSize(from, pipeBuffer), maps: maps}
	header, err := r.from.Peek(headerLen)
	if err != nil || binary.BigEndian.Uint32(header[8:]) >= uint32(reducers) {
		return nil, errBadFrame
	}
	r.partition = int(binary.BigEndian.Uint32(header[8:]))
	return r, nil
}

// read gives add each chunk, and fails unless every one came exactly once.
func (r *receiver) read(add func(source, nth int, chunk []byte) error) error {
	seen := map[[2]uint32]bool{}
	got, sent := make([]uint32, r.maps), make([]uint32, r.maps)
	var value bytes.Buffer
	var failed bool
	for {
		source, nth, err := r.next(&value)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || seen[[2]uint32{source, nth}] || nth == endOfTask && value.Len() != 4 {
			return errBadFrame
		}
		if seen[[2]uint32{source, nth}] = true; nth == endOfTask {
			sent[source] = binary.BigEndian.Uint32(value.Bytes())
			failed = failed || sent[source] == mapFailed
			continue
		}
		got[source]++
		r.bytes += int64(value.Len())
		if err := add(int(source), int(nth), value.Bytes()); err != nil {
			return err
		}
	}
	if failed {
		return errMapFailed
	}
	for source := range got {
		if !seen[[2]uint32{uint32(source), endOfTask}] || got[source] != sent[source] {
			return fmt.Errorf("%w: reducer %d lacks some of map task %d", errBadFrame, r.partition, source)
		}
	}
	return nil
}

func (r *receiver) next(value *bytes.Buffer) (source, nth uint32, err error) {
	var header [headerLen]byte
	if _, err := io.ReadFull(r.from, header[:]); err != nil {
		return 0, 0, err
	}
	field := func(i int) uint32 { return binary.BigEndian.Uint32(header[4*i:]) }
	if field(0) != keyLen || field(2) != uint32(r.partition) || field(3) >= uint32(r.maps) {
		return 0, 0, errBadFrame
	}
	value.Reset()
	if _, err := io.CopyN(value, r.from, int64(field(5))); err != nil {
		return 0, 0, errBadFrame
	}
	return field(3), field(4), nil
}
