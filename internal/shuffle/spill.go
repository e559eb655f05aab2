package shuffle

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// A spillFile holds the frames of all of a store's spilled runs, so that a job
// needs one descriptor however much it spills.
type spillFile struct {
	create func() (File, error)
	once   sync.Once
	file   File
	err    error
	size   atomic.Int64
}

func (f *spillFile) write(frame []byte) (block, error) {
	f.once.Do(func() { f.file, f.err = f.create() })
	err := f.err
	offset := f.size.Add(int64(len(frame))) - int64(len(frame))
	if err == nil {
		_, err = f.file.WriteAt(frame, offset)
	}
	if err != nil {
		return block{}, fmt.Errorf("spilling to disk: %w; choose another folder with --tmp, or raise --memory", err)
	}
	return block{offset: offset, frameLen: len(frame)}, nil
}

// read loads b's frame into the memory of frame.
func (f *spillFile) read(frame []byte, b block) ([]byte, error) {
	frame = slices.Grow(frame[:0], b.frameLen)[:b.frameLen]
	if n, err := f.file.ReadAt(frame, b.offset); n < len(frame) {
		return nil, fmt.Errorf("reading back spilled data: %w", err)
	}
	return frame, nil
}

func (f *spillFile) close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}

// spill merges runs into one spilled run for each of their partitions.
func (s *Store) spill(runs []*run, ranks []int64) ([]*run, error) {
	var frame []byte
	var err error
	w := runWriter{slabLimit: 4 * blockSize}
	w.spill = func(data []byte) (b block) {
		if err == nil {
			frame = AppendFrame(frame[:0], data)
			b, err = s.file.write(frame)
		}
		return b
	}
	slices.SortFunc(runs, func(a, b *run) int { return cmp.Compare(a.partition, b.partition) })
	m := Merger{store: s, ranks: ranks}
	for len(runs) > 0 && err == nil {
		n := 1
		for n < len(runs) && runs[n].partition == runs[0].partition {
			n++
		}
		w.setPartition(runs[0].partition)
		m.open(runs[:n], Range{})
		for err == nil && m.Next() {
			w.add(m.Key, m.Values, m.Weight, m.seal)
		}
		err, runs = cmp.Or(err, m.Err()), runs[n:]
	}
	merged := w.finish()
	return merged, err
}

// Finish ends the adding of runs. It returns the seals and merges to be done before a
// Merger can hold a block of each spilled run. They may run in parallel, and
// Finish must then be called again, until it returns none.
func (s *Store) Finish() []func() error {
	if s.unsealed != nil {
		return s.sealShards()
	}
	s.place(slices.Concat(s.fresh...))
	s.fresh = nil
	width := max(int(s.config.MergeMemory/(2*blockSize)), 8)
	var merges []func() error
	for partition, runs := range s.runs {
		spilled := slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !r.spilled })
		slices.SortFunc(spilled, func(a, b *run) int { return cmp.Compare(a.size, b.size) })
		excess := len(spilled) - width
		if excess <= 0 {
			continue
		}
		// Merge no more than it takes, the smallest first, and with all workers.
		for step := excess/s.config.Workers + 1; excess > 0 && len(spilled) > 1; {
			group := spilled[:min(width, len(spilled), step+1)]
			spilled, excess = spilled[len(group):], excess-len(group)+1
			merges = append(merges, func() error { return s.mergeAgain(group) })
		}
		s.runs[partition] = append(slices.DeleteFunc(runs, func(r *run) bool { return r.spilled }), spilled...)
	}
	return merges
}

func (s *Store) mergeAgain(runs []*run) error {
	merged, err := s.spill(runs, s.ranks)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.place(merged)
	return err
}
