package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/version"
)

// command is one thing that the program does. Each takes the configuration flags.
type command struct {
	// name is the word that chooses it. It has no dot, and a function's name has one.
	name string
	// program, if set, is a name of the executable that chooses it too.
	program            string
	arguments, summary string
	// daemon says that a signal is its normal end, and that it handles SIGHUP itself.
	daemon bool
	flags  func() []cli.Flag
	run    func(*cli.Context) error
}

func subcommands() []command {
	return []command{checkCommand(), bundleCommand(), sshCommand(), runCommand(), watchCommand(), minionCommand(), agentCommand()}
}

func callCommand() command {
	return command{
		arguments: "module.function [argument | name=value]...",
		summary:   "masterless Salt in one static binary",
		flags:     callFlags,
		run:       callFunction,
	}
}

func (c command) allFlags() []cli.Flag { return slices.Concat(configFlags(), bundleFlags(), c.flags()) }

// chooseCommand returns what the words ask for, and the words without its name.
func chooseCommand(program string, argv []string) (command, []string) {
	for _, c := range subcommands() {
		if c.program == program {
			c.name = ""
			return c, argv
		}
		if i := slices.Index(argv, c.name); i >= 0 {
			if before, err := flagsFirst(c.allFlags(), argv[:i]); err == nil && slices.Index(before, "--") == len(before)-1 {
				return c, slices.Concat(argv[:i], argv[i+1:])
			}
		}
	}
	return callCommand(), argv
}

func (c command) start(ctx context.Context, program string, words []string) error {
	flags := c.allFlags()
	ordered, err := flagsFirst(flags, words)
	if err != nil {
		return err
	}
	app := c.app(program)
	if given := ordered[:slices.Index(ordered, "--")]; slices.Contains(given, "--help=true") {
		app.Flags, app.Description = flags, c.description()
	} else {
		app.Flags = inUse(flags, given)
	}
	return app.RunContext(ctx, append([]string{program}, ordered...))
}

// inUse leaves out the flags that are not given, which the library then reads as unset:
// preparing them all takes a twentieth of a small run. A Saltfile can set --config-dir later.
func inUse(flags []cli.Flag, given []string) []cli.Flag {
	return slices.DeleteFunc(flags, func(flag cli.Flag) bool {
		name := flag.Names()[0]
		return name != "config-dir" && !slices.ContainsFunc(given, func(word string) bool { return strings.HasPrefix(word, "--"+name+"=") })
	})
}

func (c command) app(program string) *cli.App {
	name := strings.TrimSpace(program + " " + c.name)
	return &cli.App{
		Name:                      name,
		Usage:                     c.summary,
		UsageText:                 name + " [flags] " + c.arguments,
		HideHelpCommand:           true,
		DisableSliceFlagSeparator: true,
		OnUsageError:              func(_ *cli.Context, err error, _ bool) error { return usageError("%w", err) },
		ExitErrHandler:            func(*cli.Context, error) {},
		Action: func(flags *cli.Context) error {
			if flags.Bool("version") || flags.Bool("versions-report") {
				_, err := fmt.Println(versionLine(program))
				return err
			}
			return c.run(flags)
		},
	}
}

func (c command) description() string {
	if c.name != "" || c.program != "" {
		return ""
	}
	text := "Flags may also follow the function. Start with 'state.apply', and add 'test=True' for a dry run.\n"
	for _, other := range subcommands() {
		if other.summary != "" {
			text += fmt.Sprintf("\npinch %-7s %s", other.name, other.summary)
		}
	}
	return text
}

// versionLine keeps Salt's version as the second word, which wrappers parse.
func versionLine(program string) string {
	if strings.HasPrefix(program, "salt-") {
		return fmt.Sprintf("%s %s (pinch %s)", program, version.Salt, version.Pinch)
	}
	return fmt.Sprintf("pinch %s (Salt %s)", version.Pinch, version.Salt)
}
