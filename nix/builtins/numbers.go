package builtins

import (
	"math"

	"pinch/nix/eval"
	"pinch/nix/syntax"
)

func (l *library) defineNumbers() {
	l.binary("add", func(a, b value) value { return l.Arithmetic(syntax.Add, a, b) })
	l.binary("sub", func(a, b value) value { return l.Arithmetic(syntax.Subtract, a, b) })
	l.binary("mul", func(a, b value) value { return l.Arithmetic(syntax.Multiply, a, b) })
	l.binary("div", func(a, b value) value { return l.Arithmetic(syntax.Divide, a, b) })
	l.binary("lessThan", func(a, b value) value { return eval.Bool(l.Less(a, b)) })
	l.binary("bitAnd", func(a, b value) value { return eval.Int(l.Int(a) & l.Int(b)) })
	l.binary("bitOr", func(a, b value) value { return eval.Int(l.Int(a) | l.Int(b)) })
	l.binary("bitXor", func(a, b value) value { return eval.Int(l.Int(a) ^ l.Int(b)) })
	l.unary("floor", func(n value) value { return l.round(n, math.Floor) })
	l.unary("ceil", func(n value) value { return l.round(n, math.Ceil) })
}

func (l *library) round(number value, toWhole func(float64) float64) value {
	if n, ok := l.Force(number).(eval.Int); ok {
		return n
	}
	whole := toWhole(l.Float(number))
	if math.IsNaN(whole) || whole < math.MinInt64 || whole >= math.MaxInt64 {
		panic(l.Errorf("integer overflow: %s does not fit in 64 bits", l.Preview(number)))
	}
	return eval.Int(whole)
}
