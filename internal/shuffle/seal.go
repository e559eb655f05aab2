package shuffle

import (
	"encoding/binary"

	"github.com/reparto/reparto/internal/hugepage"
)

// MaxPartitions is the most partitions that a shuffle can have.
const MaxPartitions = 1 << 16

const tagLen = 2

// AppendTag starts a key with its partition, for a Store whose keys are Tagged.
func AppendTag(keys []byte, partition int) []byte {
	return binary.BigEndian.AppendUint16(keys, uint16(partition))
}

// sorted returns an item for each entry that has values, in run order.
func (t *table[V]) sorted(config *Config) []item {
	s := &t.sorter
	if cap(s.items) < t.count {
		n := t.count + t.count/8
		s.items, s.spare = hugepage.Make[item](n), hugepage.Make[item](n)
	}
	tag := config.tagLen()
	s.key = func(id uint32) []byte { return t.keyOf(t.entry(id))[tag:] }
	items := s.items[:0]
	for id := range uint32(t.count) {
		e := t.entry(id)
		if e.weight == 0 {
			continue
		}
		key, partition := t.keyOf(e), 0
		if config.Tagged {
			partition = int(binary.BigEndian.Uint16(key))
		} else if config.Partition != nil {
			partition = config.Partition(key)
		}
		items = append(items, item{prefixAt(key, tag), id, uint32(partition)})
	}
	s.sort(items, config.Partitions, config.Order)
	return items
}

// seal calls write for each entry in run order, and empties the table.
func (t *table[V]) seal(w *runWriter, config *Config, write func(key []byte, e *entry[V])) {
	items, tag := t.sorted(config), config.tagLen()
	for len(items) > 0 {
		batch := items[:min(len(items), BatchLen)]
		items = items[len(batch):]
		for i := range batch {
			t.ids[i] = batch[i].id
		}
		t.warmEntries(t.ids[:len(batch)])
		for _, it := range batch {
			e := t.entry(it.id)
			w.setPartition(int(it.partition))
			write(t.keyOf(e)[tag:], e)
		}
	}
}
