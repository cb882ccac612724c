package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/call"
	"pinch/internal/minion"
	statemod "pinch/internal/modules/state"
	"pinch/internal/output"
	"pinch/internal/value"
	"pinch/internal/words"
)

// callFunction is salt-call: it runs one function and prints its result.
func callFunction(flags *cli.Context) error {
	line := flags.Args().Slice()
	switch {
	case flags.Bool("grains"):
		line = []string{"grains.items"}
	case flags.Bool("doc"):
		line = append([]string{"sys.doc"}, line...)
	case len(line) == 0:
		return usageError("name a function, such as state.apply; --help says more")
	}
	c, err := setUp(flags)
	if err != nil {
		return err
	}
	return runAndShow(c, flags, line)
}

func runAndShow(c *minion.Context, flags *cli.Context, line []string) error {
	destination, err := openOutput(flags)
	if err != nil {
		return errors.Join(err, c.Host.Close())
	}
	c.Progress = progress(c, flags)
	var result value.Value
	var retcode int
	if unparsed := strings.Split(flags.String("no-parse"), ","); flags.IsSet("chroot") {
		result, retcode, err = invokeInChroot(c, flags, line, unparsed)
	} else {
		result, retcode, err = invokeAndClose(c, line, unparsed)
	}
	if err != nil {
		return err
	}
	if err := show(c, flags, destination, line[0], result, retcode); err != nil {
		return err
	}
	if retcode == exitOK && value.Truth(c.Opts.Get("fail_on_change")) && output.Changed(result) {
		return &exitError{code: exitChanged}
	}
	return &exitError{code: exitCode(c, retcode)}
}

func exitCode(c *minion.Context, retcode int) int {
	switch {
	case retcode == exitOK:
		return exitOK
	case value.Truth(c.Opts.Get("retcode_passthrough")) && retcode&0xff != 0:
		return retcode & 0xff
	}
	return exitFailure
}

// invokeAndClose runs the function that line names. The arguments named in unparsed stay text.
func invokeAndClose(c *minion.Context, line, unparsed []string) (result value.Value, retcode int, err error) {
	if err = checkReturners(c); err == nil {
		result, retcode, err = invoke(c, line[0], line[1:], unparsed)
	}
	if err == nil && !sendToReturners(c, result, retcode) {
		retcode = cmp.Or(retcode, exitFailure)
	}
	// New files must be on disk before anything says that they are.
	if unflushed := c.Host.Close(); err == nil && unflushed != nil {
		c.Log.Errorf("%v", unflushed)
		retcode = cmp.Or(retcode, exitFailure)
	}
	return result, retcode, err
}

func invoke(c *minion.Context, name string, line, unparsed []string) (result value.Value, retcode int, err error) {
	function, err := lookUp(c, name)
	if err != nil {
		return nil, 0, &exitError{exitNoSuch, err}
	}
	signature := function.Signature()
	args := words.Arguments(line, func(keyword string, position int) bool {
		if keyword == "" {
			return call.Is[call.Raw](signature.ParamAt(position))
		}
		return call.Is[call.Raw](signature.Param(keyword)) || slices.Contains(unparsed, keyword)
	})
	c.Opts.Set("fun", value.String(name)).Set("arg", value.StringList(line...))
	return invokeWith(c, name, function, args)
}

func invokeWith(c *minion.Context, name string, function *minion.Function, args call.Args) (result value.Value, retcode int, err error) {
	if signature := function.Signature(); call.Is[call.Strays](signature.VarKeywords) {
		for _, stray := range signature.Strays(args.Keywords) {
			if value.Truth(c.Opts.Get("strict")) {
				return nil, 0, usageError("%w", signature.Unknown(stray))
			}
			c.Log.Warnf("%v", signature.Unknown(stray))
		}
	}
	c.Retcode, c.Direct = &retcode, true
	if result, err = function.Call(c, args); err != nil {
		return nil, 0, failure(c, name, err)
	}
	if err := c.Files.Err(); err != nil && retcode == exitOK {
		return nil, 0, failure(c, name, err)
	}
	// A function may also say in its data that it failed.
	if data, ok := result.(*value.Dict); ok && retcode == exitOK {
		for _, key := range []string{"result", "success"} {
			if data.Has(key) && !value.Truth(data.Get(key)) {
				retcode = exitFailure
			}
		}
	}
	return value.OrNone(result), retcode, nil
}

func failure(c *minion.Context, name string, err error) error {
	if _, ok := errors.AsType[*minion.PillarError](err); ok {
		return &exitError{exitCode(c, statemod.PillarFailure), err}
	}
	if _, ok := err.(*call.ArgumentError); ok { //nolint:errorlint // A wrapped one is about a nested call.
		if strings.HasPrefix(name, "state.") {
			return usageError("%w", err)
		}
		return err
	}
	return fmt.Errorf("%s failed: %w", name, err)
}
