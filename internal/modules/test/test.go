// Package test holds functions for trying out pinch and its callers.
package test

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/internal/version"
)

// Functions returns the module.
func Functions() []*minion.Function {
	constant := func(name, doc string, v value.Value) *minion.Function {
		return call.Declare(name, doc, func(*minion.Context, *call.NoArgs) (value.Value, error) { return v, nil })
	}
	arg := call.Declare("test.arg", "Returns its arguments, as they were parsed.", describe(func(v value.Value) value.Value { return v }))
	hash := call.Declare("test.random_hash", "Returns the hash of a random number.", randomHash)
	versions := constant("test.versions_report", "Returns the versions of pinch, Salt and Go, as text.",
		value.String("pinch: "+version.Pinch+"\n Salt: "+version.Salt+"\n   Go: "+runtime.Version()))
	return append(introspection(), versions, versions.Alias("test.versions"),
		constant("test.ping", "Returns True.", value.True),
		constant("test.true", "Returns True.", value.True),
		constant("test.false", "Returns False.", value.False),
		constant("test.version", "Returns the version of Salt that pinch is compatible with.", value.String(version.Salt)),
		constant("test.versions_information", "Returns the versions of pinch, Salt and Go.", value.NewDict().
			Set("Salt Version", value.NewDict().Set("Salt", value.String(version.Salt)).Set("pinch", value.String(version.Pinch))).
			Set("Dependency Versions", value.NewDict().Set("Go", value.String(runtime.Version())))),
		arg, arg.Alias("test.arg_clean"), hash, hash.Alias("test.rand_str"),
		call.Declare("test.arg_type", "Returns the type of each argument.", describe(func(v value.Value) value.Value {
			return value.String("<class '" + v.TypeName() + "'>")
		})),
		call.Declare("test.arg_repr", "Returns the repr of its arguments.", argRepr),
		call.Declare("test.kwarg", "Returns its keyword arguments.", func(_ *minion.Context, a *anyArgs) (value.Value, error) { return a.Keywords, nil }),
		call.Declare("test.echo", "Returns its argument.", echo),
		call.Declare("test.outputter", "Returns its argument.", func(_ *minion.Context, a *dataArgs) (value.Value, error) { return a.Data, nil }),
		call.Declare("test.sleep", "Waits, and returns True.", sleep),
		call.Declare("test.rand_sleep", "Waits for a random time, and returns True.", randomSleep),
		call.Declare("test.retcode", "Returns True, and exits with a code.", retcode),
		call.Declare("test.exception", "Fails with a message.", exception),
		call.Declare("test.raise_exception", "Fails as a Python exception of that name would, or returns False for any other name.", raiseException),
		call.Declare("test.deprecation_warning", "Logs a warning, and returns True.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			c.Log.Warnf("This is a test deprecation warning.")
			return value.True, nil
		}),
		call.Declare("test.assertion", "Fails unless its argument is true.", assertion),
		call.Declare("test.cross_test", "Calls another function.", crossTest),
		call.Declare("test.try", "Calls another function, and returns None if it fails.", try),
		call.Declare("test.tty", "Says that `cmd.tty` has taken its place.", func(*minion.Context, *anyArgs) (value.Value, error) {
			return value.String("ERROR: This function has been moved to cmd.tty"), nil
		}),
		call.Declare("test.collatz", "Returns the Collatz sequence of a number, and the seconds that it took.", collatz),
		call.Declare("test.fib", "Returns a Fibonacci number, and the seconds that it took.", fibonacci),
	)
}

type anyArgs struct {
	Positional []value.Value `arg:"*args" doc:"Anything."`
	Keywords   *value.Dict   `arg:"**kwargs" doc:"Anything."`
}

func describe(show func(value.Value) value.Value) func(*minion.Context, *anyArgs) (value.Value, error) {
	return func(_ *minion.Context, a *anyArgs) (value.Value, error) {
		positional, keywords := value.NewList(), value.NewDict()
		for _, v := range a.Positional {
			positional.Append(show(v))
		}
		for key, v := range a.Keywords.All() {
			keywords.Put(key, show(v))
		}
		return value.NewDict().Set("args", positional).Set("kwargs", keywords), nil
	}
}

func argRepr(_ *minion.Context, a *anyArgs) (value.Value, error) {
	return value.NewDict().Set("args", value.String(value.Repr(value.Tuple(a.Positional)))).Set("kwargs", value.String(value.Repr(a.Keywords))), nil
}

type echoArgs struct {
	Text value.Value `arg:"text" doc:"Anything."`
}

type dataArgs struct {
	Data value.Value `arg:"data" doc:"Anything."`
}

func echo(_ *minion.Context, a *echoArgs) (value.Value, error) { return a.Text, nil }

type sleepArgs struct {
	Seconds float64 `arg:"length" doc:"How many seconds."`
}

func sleep(c *minion.Context, a *sleepArgs) (value.Value, error) {
	return value.True, c.Host.Sleep(time.Duration(a.Seconds * float64(time.Second)))
}

type randomSleepArgs struct {
	Most int `arg:"max=60" doc:"At most this many seconds."`
}

func randomSleep(c *minion.Context, a *randomSleepArgs) (value.Value, error) {
	return sleep(c, &sleepArgs{float64(a.Most) * rand.Float64()})
}

type retcodeArgs struct {
	Code int `arg:"code=42" doc:"The code."`
}

func retcode(c *minion.Context, a *retcodeArgs) (value.Value, error) {
	c.SetRetcode(a.Code)
	return value.True, nil
}

type exceptionArgs struct {
	Message string `arg:"message='Test Exception'" doc:"The message."`
}

func exception(_ *minion.Context, a *exceptionArgs) (value.Value, error) {
	return nil, errors.New(a.Message)
}

type raiseArgs struct {
	Name string `arg:"name" doc:"Such as TypeError."`
	anyArgs
}

func raiseException(c *minion.Context, a *raiseArgs) (value.Value, error) {
	if !regexp.MustCompile(`(Error|Exception|Warning|Exit|Interrupt)$`).MatchString(a.Name) {
		c.Log.Errorf("No such exception: %s", a.Name)
		return value.False, nil
	}
	return nil, errors.New(a.Name + ": " + strings.Join(value.Strings(value.Tuple(a.Positional)), ", "))
}

type assertionArgs struct {
	Holds bool `arg:"assertion" doc:"What must be true."`
}

func assertion(_ *minion.Context, a *assertionArgs) (value.Value, error) {
	if !a.Holds {
		return nil, errors.New("the assertion is false")
	}
	return value.None, nil
}

type crossArgs struct {
	Function string        `arg:"func" doc:"The function."`
	Args     []value.Value `arg:"args=None" doc:"Its arguments."`
}

func crossTest(c *minion.Context, a *crossArgs) (value.Value, error) {
	return c.Call(a.Function, call.Args{Positional: a.Args})
}

type tryArgs struct {
	Function  string      `arg:"module" doc:"The function."`
	ShowError bool        `arg:"return_try_exception=False" doc:"Return the error's text, instead of None."`
	Keywords  *value.Dict `arg:"**kwargs" doc:"Its arguments."`
}

func try(c *minion.Context, a *tryArgs) (value.Value, error) {
	result, err := c.Call(a.Function, call.Args{Keywords: a.Keywords})
	switch {
	case err == nil:
		return result, nil
	case a.ShowError:
		return value.String(err.Error()), nil
	}
	return value.None, nil
}

type hashArgs struct {
	Size      int64  `arg:"size=9999999999" doc:"The largest number."`
	Algorithm string `arg:"hash_type=sha256" doc:"The hash."`
}

func randomHash(_ *minion.Context, a *hashArgs) (value.Value, error) {
	sum, err := files.Text(value.Str(value.Int(rand.Int64N(max(a.Size, 1))))).Hash(a.Algorithm)
	return value.String(sum), err
}
