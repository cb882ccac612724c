package test

import (
	"context"
	"math/big"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

func timed(started time.Time, result value.Value) value.Value {
	return value.Tuple{result, value.Float(time.Since(started).Seconds())}
}

type collatzArgs struct {
	Start int64 `arg:"start" doc:"The first number."`
}

func collatz(_ *minion.Context, a *collatzArgs) (value.Value, error) {
	if a.Start < 1 {
		return nil, call.BadArgument("start", "the first number must be 1 or more")
	}
	started, steps, one := time.Now(), value.NewList(), big.NewInt(1)
	halved := false
	for n := big.NewInt(a.Start); n.Cmp(one) != 0; {
		// Salt's division makes floats of the rest. One that would be rounded stays an integer.
		if f, accuracy := n.Float64(); halved && accuracy == big.Exact {
			steps.Append(value.Float(f))
		} else {
			steps.Append(value.FromBig(n))
		}
		if n.Bit(0) == 0 {
			n, halved = new(big.Int).Rsh(n, 1), true
		} else {
			n = new(big.Int).Add(new(big.Int).Mul(n, big.NewInt(3)), one)
		}
	}
	return timed(started, steps), nil
}

type fibonacciArgs struct {
	Index int `arg:"num" doc:"Which one."`
}

func fibonacci(c *minion.Context, a *fibonacciArgs) (value.Value, error) {
	started, current, next := time.Now(), big.NewInt(0), big.NewInt(1)
	for i := 0; i < a.Index && c.Host.Context.Err() == nil; i++ {
		current, next = next, current.Add(current, next)
	}
	return timed(started, value.FromBig(current)), context.Cause(c.Host.Context)
}
