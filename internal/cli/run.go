package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"pinch/internal/fleet"
	statemod "pinch/internal/modules/state"
	"pinch/internal/output"
)

func runCommand() command {
	return command{
		name: "run", program: "salt-run", arguments: "module.function [argument | name=value]...",
		summary: "call a runner, such as state.orchestrate, on the control node", run: callRunner,
		flags: func() []cli.Flag {
			return slices.Concat(outputFlags(), slices.DeleteFunc(fleetFlags(), func(flag cli.Flag) bool { return flag.Names()[0] == "regen-thin" }), []cli.Flag{
				toggleFlag("progress", "print a line for each state and host to standard error (the default on a terminal)"),
				toggleFlag("no-progress", "never print those lines"),
				// This is how long Salt waits for its master.
				&cli.StringFlag{Name: "timeout", Aliases: []string{"t"}, Hidden: true},
			})
		},
	}
}

func callRunner(flags *cli.Context) error {
	if flags.NArg() == 0 {
		return usageError("name a runner, such as state.orchestrate")
	}
	function, err := fleet.Runner(flags.Args().First())
	if err != nil {
		return &exitError{exitNoSuch, err}
	}
	c, err := setUpMaster(flags, "salt-run")
	if err != nil {
		return err
	}
	to, err := openOutput(flags)
	if err != nil {
		return errors.Join(err, c.Host.Close())
	}
	c.Progress = progress(c, flags)
	result, retcode, err := invokeAndClose(c, append([]string{function}, flags.Args().Tail()...), nil)
	if err != nil {
		return err
	}
	runs := statemod.Orchestration(function, result)
	format, options := outputStyle(c, flags, to, runs != nil, retcode != exitOK)
	if format == "highstate" {
		result = runs
	}
	text, err := output.FormatAll(format, result, options)
	if err != nil {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	if err := printResult(to, text); err != nil {
		return err
	}
	return &exitError{code: exitCode(c, retcode)}
}
