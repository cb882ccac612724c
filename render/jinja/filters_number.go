package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"pinch/internal/value"
)

func numberFilters() []*Filter {
	return []*Filter{
		NewFilter("int", "The value as a whole number.", intFilter),
		NewFilter("float", "The value as a floating-point number.", floatFilter),
		NewFilter("round", "The number, rounded.", roundFilter),
		NewFilter("filesizeformat", "A number of bytes as people read it, such as `4.1 MB`.", fileSizeFilter),
		NewPlainFilter("abs", "The number without its sign.", func(v value.Value) (value.Value, error) {
			if f, _ := value.AsFloat(v); math.Signbit(f) {
				return signed("-", v)
			}
			return signed("+", v)
		}),
	}
}

// ToFloat is Python's float(v).
func ToFloat(v value.Value) (float64, bool) {
	if text, ok := textual(v); ok {
		return ParseFloat(text)
	}
	return value.AsFloat(v)
}

type intArgs struct {
	Fallback value.Value `arg:"default=0" doc:"What to give for a value that is no number."`
	Base     int         `arg:"base=10" doc:"The base in which text is written."`
}

func intFilter(_ *State, v value.Value, a *intArgs) (value.Value, error) {
	if u, ok := v.(*Undefined); ok {
		return nil, u.Err()
	}
	if text, ok := textual(v); ok {
		if n := ParseInt(text, a.Base); n != nil {
			return n, nil
		}
	} else if _, whole := value.AsBig(v); whole {
		return signed("+", v)
	}
	if f, ok := ToFloat(v); ok && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return Truncate(f)
	}
	return a.Fallback, nil
}

type floatArgs struct {
	Fallback value.Value `arg:"default=0.0" doc:"What to give for a value that is no number."`
}

func floatFilter(_ *State, v value.Value, a *floatArgs) (value.Value, error) {
	if u, ok := v.(*Undefined); ok {
		return nil, u.Err()
	}
	if f, ok := ToFloat(v); ok {
		return value.Float(f), nil
	}
	return a.Fallback, nil
}

type roundArgs struct {
	Precision int    `arg:"precision=0" doc:"The number of digits after the point."`
	Method    string `arg:"method='common'" doc:"common (a half goes to the even side), ceil or floor."`
}

func roundFilter(_ *State, v value.Value, a *roundArgs) (value.Value, error) {
	f, ok := value.AsFloat(v)
	if !ok {
		return nil, wrongType("a number", v)
	}
	const mostDigits = 400
	precision := max(min(a.Precision, mostDigits), -mostDigits)
	switch a.Method {
	case "common":
		return roundHalfEven(v, precision), nil
	case "ceil":
		return value.Float(math.Ceil(f*math.Pow10(precision))/math.Pow10(precision) + 0), nil
	case "floor":
		return value.Float(math.Floor(f*math.Pow10(precision))/math.Pow10(precision) + 0), nil
	}
	return nil, errors.New("the method of round must be common, ceil or floor")
}

// roundHalfEven works on the exact value, so that 2.675 gives 2.67 as in Python.
func roundHalfEven(v value.Value, precision int) value.Value {
	f, _ := value.AsFloat(v)
	exact := new(big.Rat)
	n, whole := value.AsBig(v)
	if whole {
		exact.SetInt(n)
	} else if exact.SetFloat64(f) == nil {
		return v
	}
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(precision, -precision))), nil))
	if precision < 0 {
		scale.Inv(scale)
	}
	exact.Mul(exact, scale).Add(exact, big.NewRat(1, 2))
	rounded := new(big.Int).Div(exact.Num(), exact.Denom())
	if exact.IsInt() && rounded.Bit(0) == 1 {
		rounded.Sub(rounded, big.NewInt(1))
	}
	if exact.SetInt(rounded).Quo(exact, scale); whole {
		return value.FromBig(exact.Num())
	}
	result, _ := exact.Float64()
	return value.Float(math.Copysign(result, f))
}

type fileSizeArgs struct {
	Binary bool `arg:"binary=False" doc:"Count in KiB and MiB, not kB and MB."`
}

func fileSizeFilter(_ *State, v value.Value, a *fileSizeArgs) (value.Value, error) {
	size, ok := ToFloat(v)
	if !ok {
		return nil, wrongType("a number", v)
	}
	base, prefixes, suffix := 1000.0, "kMGTPEZY", "B"
	if a.Binary {
		base, prefixes, suffix = 1024, "KMGTPEZY", "iB"
	}
	if size == 1 {
		return value.String("1 Byte"), nil
	}
	if size < base {
		n, err := Truncate(size)
		return value.String(value.Str(n) + " Bytes"), err
	}
	unit := base * base
	for ; size >= unit && len(prefixes) > 1; unit *= base {
		prefixes = prefixes[1:]
	}
	return value.String(fmt.Sprintf("%.1f %c%s", base*size/unit, prefixes[0], suffix)), nil
}
