package value

import (
	"maps"
	"slices"
)

// dictIndex gives the position of each key of a large dict.
type dictIndex struct {
	byString map[string]int32
	byOther  map[any]int32
}

func (x *dictIndex) add(key Value, position int) {
	if s, ok := key.(String); ok {
		x.byString[string(s)] = int32(position)
		return
	}
	if x.byOther == nil {
		x.byOther = map[any]int32{}
	}
	x.byOther[hashKey(key)] = int32(position)
}

func (x *dictIndex) remove(key Value) {
	if s, ok := key.(String); ok {
		delete(x.byString, string(s))
	} else {
		delete(x.byOther, hashKey(key))
	}
}

func (x *dictIndex) clone() *dictIndex {
	if x == nil {
		return nil
	}
	return &dictIndex{maps.Clone(x.byString), maps.Clone(x.byOther)}
}

func (d *Dict) mark(key Value) {
	if text, ok := key.(String); ok {
		d.marks |= markOf(string(text))
	}
}

func markOf(key string) uint64 {
	if key == "" {
		return 1
	}
	return 1 << ((uint(len(key)) + 3*uint(key[0]) + 7*uint(key[len(key)-1])) % 64)
}

func (d *Dict) findString(key string) int {
	if d == nil || d.marks&markOf(key) == 0 {
		return -1
	}
	if d.index != nil {
		if i, ok := d.index.byString[key]; ok {
			return int(i)
		}
		return -1
	}
	for i := range d.entries {
		if s, ok := d.entries[i].key.(String); ok && string(s) == key {
			return i
		}
	}
	return -1
}

func (d *Dict) find(key Value) int {
	if s, ok := key.(String); ok {
		return d.findString(string(s))
	}
	if d == nil {
		return -1
	}
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return e.key != nil && Equal(e.key, key) })
	}
	if i, ok := d.index.byOther[hashKey(key)]; ok {
		return int(i)
	}
	return -1
}

// reindex also drops the gaps that removed entries left.
func (d *Dict) reindex() {
	d.entries = slices.DeleteFunc(d.entries, func(e entry) bool { return e.key == nil })
	d.removed, d.index, d.marks = 0, nil, 0
	for _, e := range d.entries {
		d.mark(e.key)
	}
	if len(d.entries) > largestScannedDict {
		d.index = &dictIndex{byString: make(map[string]int32, cap(d.entries))}
		for i, e := range d.entries {
			d.index.add(e.key, i)
		}
	}
}
