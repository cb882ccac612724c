package value

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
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
