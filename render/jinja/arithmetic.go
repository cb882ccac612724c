package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"pinch/internal/value"
)

var (
	errZeroDivision = errors.New("division by zero")
	errOverflow     = errors.New("the number is too large")
)

func arithmetic(operator string, a, b value.Value) (value.Value, error) {
	if (operator[0] == '/' || operator == "%") && !value.Truth(b) {
		return nil, errZeroDivision
	}
	x, xSmall := value.AsInt(a)
	y, ySmall := value.AsInt(b)
	if xSmall && ySmall && max(x, y) <= math.MaxInt32 && min(x, y) >= math.MinInt32 && operator != "**" {
		return smallArithmetic(operator, x, y), nil
	}
	bigX, xWhole := value.AsBig(a)
	bigY, yWhole := value.AsBig(b)
	if xWhole && yWhole && (operator != "**" || bigY.Sign() >= 0) {
		return bigArithmetic(operator, bigX, bigY)
	}
	floatX, _ := value.AsFloat(a)
	floatY, _ := value.AsFloat(b)
	if xWhole && math.IsInf(floatX, 0) || yWhole && math.IsInf(floatY, 0) {
		return nil, errOverflow
	}
	result, err := floatArithmetic(operator, floatX, floatY)
	return value.Float(result), err
}

// smallArithmetic takes operands of 32 bits, which cannot overflow.
func smallArithmetic(operator string, x, y int64) value.Value {
	switch operator {
	case "+":
		return value.Int(x + y)
	case "-":
		return value.Int(x - y)
	case "*":
		return value.Int(x * y)
	case "/":
		return value.Float(float64(x) / float64(y))
	}
	quotient, remainder := x/y, x%y
	if remainder != 0 && remainder < 0 != (y < 0) {
		quotient, remainder = quotient-1, remainder+y
	}
	if operator == "%" {
		return value.Int(remainder)
	}
	return value.Int(quotient)
}

func bigArithmetic(operator string, x, y *big.Int) (value.Value, error) {
	z := new(big.Int)
	switch operator {
	case "+":
		z.Add(x, y)
	case "-":
		z.Sub(x, y)
	case "*":
		z.Mul(x, y)
	case "**":
		if x.BitLen() > 1 && (!y.IsInt64() || y.Int64() > int64(maxIntBits/(x.BitLen()-1))) {
			return nil, errOverflow
		}
		z.Exp(x, y, nil)
	case "/":
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		if math.IsInf(f, 0) {
			return nil, errOverflow
		}
		return value.Float(math.Copysign(f, float64((x.Sign()|1)*y.Sign()))), nil
	default:
		_, remainder := z.QuoRem(x, y, new(big.Int))
		if remainder.Sign()*y.Sign() < 0 {
			z.Sub(z, big.NewInt(1))
			remainder.Add(remainder, y)
		}
		if operator == "%" {
			z = remainder
		}
	}
	if z.BitLen() > maxIntBits {
		return nil, errOverflow
	}
	return value.FromBig(z), nil
}

func floatArithmetic(operator string, x, y float64) (float64, error) {
	switch operator {
	case "+":
		return x + y, nil
	case "-":
		return x - y, nil
	case "*":
		return x * y, nil
	case "/":
		return x / y, nil
	case "**":
		return floatPower(x, y)
	}
	remainder := math.Mod(x, y)
	quotient := (x - remainder) / y
	if remainder == 0 {
		remainder = math.Copysign(0, y)
	} else if remainder < 0 != (y < 0) {
		quotient, remainder = quotient-1, remainder+y
	}
	if operator == "%" {
		return remainder, nil
	}
	if quotient == 0 {
		return math.Copysign(0, x/y), nil
	}
	return math.Round(quotient), nil
}

func floatPower(x, y float64) (float64, error) {
	z := math.Pow(x, y)
	switch {
	case x == 0 && y < 0:
		return 0, errZeroDivision
	case math.IsNaN(x) || math.IsNaN(y) || math.IsInf(x, 0) || math.IsInf(y, 0):
	case math.IsNaN(z):
		return 0, errors.New("a negative number has no fractional power")
	case math.IsInf(z, 0):
		return 0, errOverflow
	case y == math.Trunc(y) && math.Abs(y) <= 1024 && x != 0:
		// math.Pow can be off in the last digit, which would show in a file.
		exact, power := new(big.Rat).SetFloat64(x), big.NewInt(int64(math.Abs(y)))
		exact.SetFrac(new(big.Int).Exp(exact.Num(), power, nil), new(big.Int).Exp(exact.Denom(), power, nil))
		if y < 0 {
			exact.Inv(exact)
		}
		z, _ = exact.Float64()
	}
	return z, nil
}

// signed applies a unary + or -.
func signed(sign string, v value.Value) (value.Value, error) {
	f, isFloat := v.(value.Float)
	switch {
	case !value.IsNumber(v):
		return nil, wrongType("a number after '"+sign+"'", v)
	case !isFloat:
		return arithmetic(sign, value.Int(0), v)
	case sign == "-":
		return -f, nil
	}
	return f, nil
}

// Truncate is Python's int(f).
func Truncate(f float64) (value.Value, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, fmt.Errorf("%s is no whole number", value.Float(f).Repr())
	}
	n, _ := big.NewFloat(f).Int(nil)
	return value.FromBig(n), nil
}
