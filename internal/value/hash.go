package value

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
)

// Hashable returns Python's error for a value that cannot be a key.
func Hashable(v Value) error {
	switch v := v.(type) {
	case *List, *Dict, *Set:
		return fmt.Errorf("unhashable type: '%s'", v.TypeName())
	case Tuple:
		for _, item := range v {
			if err := Hashable(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// spelledKey stands in for a key that Go cannot compare with ==.
type spelledKey string

// hashKey returns a Go map key that is the same for equal values, so that 1,
// 1.0 and True are one key.
func hashKey(v Value) any {
	switch v := OrNone(v).(type) {
	case Bool:
		n, _ := AsInt(v)
		return Int(n)
	case Float:
		if f := float64(v); f == math.Trunc(f) && !math.IsInf(f, 0) {
			n, _ := big.NewFloat(f).Int(nil)
			return hashKey(FromBig(n))
		}
		return v
	case BigInt:
		return spelledKey(v.n.String())
	case Tuple:
		var b strings.Builder
		for _, item := range v {
			key := hashKey(item)
			if ref := reflect.ValueOf(key); ref.Kind() == reflect.Pointer {
				key = ref.UnsafePointer()
			}
			fmt.Fprintf(&b, "%T:%#v,", key, key)
		}
		return spelledKey("(" + b.String() + ")")
	default:
		if !reflect.ValueOf(v).Comparable() {
			return spelledKey(Repr(v))
		}
		return v
	}
}

func (d *Dict) findString(key string) int {
	if d == nil {
		return -1
	}
	if d.byString != nil {
		if i, ok := d.byString[key]; ok {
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
	if d.byString == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return e.key != nil && Equal(e.key, key) })
	}
	if i, ok := d.byOther[hashKey(key)]; ok {
		return int(i)
	}
	return -1
}

func (d *Dict) index(i int) {
	key := d.entries[i].key
	if s, ok := key.(String); ok {
		d.byString[string(s)] = int32(i)
		return
	}
	if d.byOther == nil {
		d.byOther = map[any]int32{}
	}
	d.byOther[hashKey(key)] = int32(i)
}

// reindex also drops the gaps that removed entries left.
func (d *Dict) reindex() {
	d.entries = slices.DeleteFunc(d.entries, func(e entry) bool { return e.key == nil })
	d.removed, d.byString, d.byOther = 0, nil, nil
	if len(d.entries) > largestScannedDict {
		d.byString = make(map[string]int32, cap(d.entries))
		for i := range d.entries {
			d.index(i)
		}
	}
}
