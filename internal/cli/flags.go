package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/output"
)

func textFlag(name, usage string, aliases ...string) cli.Flag {
	return textValued{&cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}}
}

func toggleFlag(name, usage string, aliases ...string) cli.Flag {
	return toggle{&cli.BoolFlag{Name: name, Usage: usage, Aliases: aliases, DisableDefaultText: true}}
}

func listFlag(name, usage string, aliases ...string) cli.Flag {
	return listValued{&cli.StringSliceFlag{Name: name, Usage: usage, Aliases: aliases}}
}

// The library's Names runs a regular expression, for each flag at each look-up: a tenth of a small run.
type (
	textValued struct{ *cli.StringFlag }
	listValued struct{ *cli.StringSliceFlag }
	intValued  struct{ *cli.IntFlag }
	toggle     struct{ *cli.BoolFlag }
)

func (f textValued) Names() []string { return append([]string{f.Name}, f.Aliases...) }
func (f listValued) Names() []string { return append([]string{f.Name}, f.Aliases...) }
func (f intValued) Names() []string  { return append([]string{f.Name}, f.Aliases...) }
func (f toggle) Names() []string     { return append([]string{f.Name}, f.Aliases...) }

// configFlags are those that every command takes.
func configFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("config-dir", "read the configuration from `DIR` (default: /etc/salt)", "c"),
		textFlag("id", "use `ID` as the host's ID"),
		listFlag("file-root", "serve the base environment from `DIR`"),
		listFlag("pillar-root", "read the base pillar from `DIR`"),
		listFlag("module-dirs", "also load Python modules from `DIR`", "m"),
		listFlag("states-dir", "also load Python states from `DIR`"),
		textFlag("proxyid", "manage the device `ID`, through the proxy module that its pillar names"),
		textFlag("cachedir", "keep downloads and backups in `DIR`"),
		toggleFlag("local", "accepted for salt-call; pinch is always local"),
		toggleFlag("strict", "make warnings about the tree errors, before anything changes"),
		textFlag("log-level", "log to standard error from `LEVEL` up (default: warning)", "l"),
		textFlag("log-file", "also log to `FILE`"),
		textFlag("log-file-level", "log to that file from `LEVEL` up"),
		toggleFlag("version", "print the version"),
		toggleFlag("versions-report", "the same", "V"),
	}
}

// outputFlags shape how the result of a function is printed.
func outputFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("out", "print in `FORMAT`: "+strings.Join(output.Names(), ", "), "output"),
		intValued{&cli.IntFlag{Name: "out-indent", Aliases: []string{"output-indent"}, Usage: "indent json and yaml by `N`; -1 is one line", DefaultText: "4 and 2"}},
		textFlag("out-file", "print to `FILE`", "output-file"),
		toggleFlag("out-file-append", "add to the end of that file", "output-file-append"),
		textFlag("state-output", "show states in `MODE`: "+strings.Join(output.StateOutputs(), ", ")+", each also with _id", "state_output"),
		textFlag("state-verbose", "whether to show unchanged states: `True` or False", "state_verbose"),
		toggleFlag("output-diff", "show only the states that changed or failed"),
		toggleFlag("no-color", "never print in colour", "no-colour"),
		toggleFlag("force-color", "print in colour even to a pipe", "force-colour"),
	}
}

func callFlags() []cli.Flag {
	return append(outputFlags(),
		toggleFlag("retcode-passthrough", "exit with the function's own code: 2 if a state fails"),
		textFlag("chroot", "work on the unbooted root file system in `DIR`, with this host's tree and pillar"),
		toggleFlag("fail-on-change", "exit with 3 if a state changed something, or would"),
		toggleFlag("progress", "print a line for each state to standard error (the default on a terminal)"),
		toggleFlag("no-progress", "never print those lines"),
		toggleFlag("metadata", "print the ID, function, arguments and exit code with the result"),
		textFlag("return", "also give the result to the tree's returners with these `NAMES`"),
		textFlag("no-parse", "keep the arguments with these `NAMES` as text"),
		toggleFlag("grains", "print the grains", "g"),
		toggleFlag("doc", "print the documentation of a module or a function", "d", "documentation"),
		// These tune Salt's master connection and caches, which pinch does not have.
		textValued{&cli.StringFlag{Name: "timeout", Aliases: []string{"t"}, Hidden: true}},
		toggle{&cli.BoolFlag{Name: "refresh-grains-cache", Aliases: []string{"no-return-event", "hard-crash", "skip-grains"}, Hidden: true}},
	)
}
