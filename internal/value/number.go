package value

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Int is an integer that fits in 64 bits.
type Int int64

// BigInt is an integer that does not fit in an Int. Make one with FromBig.
type BigInt struct{ n *big.Int }

// Float is a double-precision number.
type Float float64

func (Int) TypeName() string    { return "int" }
func (BigInt) TypeName() string { return "int" }
func (Float) TypeName() string  { return "float" }

// FromBig returns n as an Int if it fits, else as a BigInt. It keeps n.
func FromBig(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return BigInt{n}
}

// ParseInt reads an optionally signed integer of any size.
func ParseInt(digits string, base int) (Value, bool) {
	if n, err := strconv.ParseInt(digits, base, 64); err == nil {
		return Int(n), true
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return nil, false
	}
	return FromBig(n), true
}

// AsInt returns the number in an Int or a Bool.
func AsInt(v Value) (int64, bool) {
	switch v := v.(type) {
	case Int:
		return int64(v), true
	case Bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// AsBig returns any integer. The caller must not change the result.
func AsBig(v Value) (*big.Int, bool) {
	if b, ok := v.(BigInt); ok {
		return b.n, true
	}
	n, ok := AsInt(v)
	return big.NewInt(n), ok
}

// AsFloat returns the float nearest to any number.
func AsFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case Float:
		return float64(v), true
	case BigInt:
		f, _ := v.n.Float64()
		return f, true
	}
	n, ok := AsInt(v)
	return float64(n), ok
}

// IsNumber reports whether v is a bool, an int or a float.
func IsNumber(v Value) bool {
	switch v.(type) {
	case Bool, Int, BigInt, Float:
		return true
	}
	return false
}

// compareNumbers is exact even between a large int and a float.
func compareNumbers(a, b Value) Order {
	if x, ok := AsInt(a); ok {
		if y, ok := AsInt(b); ok {
			return Order(cmp.Compare(x, y))
		}
	}
	x, y := exact(a), exact(b)
	if x == nil || y == nil {
		return Unordered
	}
	return Order(x.Cmp(y))
}

// exact returns nil for NaN.
func exact(number Value) *big.Float {
	if f, ok := number.(Float); ok {
		if math.IsNaN(float64(f)) {
			return nil
		}
		return big.NewFloat(float64(f))
	}
	n, _ := AsBig(number)
	return new(big.Float).SetInt(n)
}

// Repr gives the shortest text that reads back as the same number.
func (f Float) Repr() string {
	x := float64(f)
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
