package task

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/csv"
	"strconv"
	"strings"
	"sync"

	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/internal/shuffle"
)

const rejectsMemory = 16 << 20

// rejects gathers a run's bad records, to write them in the order of the input.
type rejects struct {
	store *shuffle.Store

	mu        sync.Mutex
	collector *shuffle.Collector
	row       bytes.Buffer
	csv       *csv.Writer
}

func newRejects(ctx context.Context, p *Plan) *rejects {
	one := Config{Workers: 1}
	config := one.shuffleConfig(min(rejectsMemory, p.Config.Memory/8), false)
	config.NewFile = p.newSpillFile
	r := &rejects{store: shuffle.NewStore(ctx, config)}
	r.collector, r.csv = shuffle.NewCollector(r.store, new(int64)), csv.NewWriter(&r.row)
	return r
}

func (r *rejects) add(stage int, split *Split, bad *input.Error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.row.Reset()
	line := ""
	if bad.Line > 0 {
		line = strconv.FormatInt(bad.Line, 10)
	}
	// The record keeps its bytes, valid or not, so that it can be mended and read again.
	if err := r.csv.WriteAll([][]string{{bad.File, line, bad.Column, strings.ToValidUTF8(bad.Err.Error(), "\uFFFD"), bad.Record}}); err != nil {
		return err
	}
	c := r.collector
	for _, n := range [...]int64{int64(stage), int64(split.File), split.Base + bad.Offset} {
		c.Keys = binary.BigEndian.AppendUint64(c.Keys, uint64(n))
	}
	if c.Values = append(c.Values, r.row.Bytes()...); c.Add() {
		return c.Flush()
	}
	return nil
}

func (r *rejects) write(ctx context.Context, to Place) (err error) {
	if err := r.collector.Seal(); err != nil {
		return err
	}
	for merges := r.store.Finish(); len(merges) > 0; merges = r.store.Finish() {
		for _, merge := range merges {
			if err := merge(); err != nil {
				return err
			}
		}
	}
	file, err := to.Store.Create(ctx, to.Path)
	if err != nil {
		return err
	}
	merger, rows := r.store.NewMerger(), bufio.NewWriter(file)
	_, _ = rows.WriteString("file,line,column,reason,record\n") // Flush reports any error
	for merger.Open(shuffle.Range{}); merger.Next(); {
		_, _ = rows.Write(merger.Values)
	}
	return cmp.Or(merger.Err(), rows.Flush(), file.Close())
}
