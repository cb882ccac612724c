package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/diag"
	"pinch/internal/output"
	"pinch/internal/value"
	"pinch/internal/words"
)

func textFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}
}

func toggleFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Aliases: aliases, DisableDefaultText: true}
}

// configFlags are those that every command takes.
func configFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("config-dir", "read the configuration from `DIR` (default: /etc/salt)", "c"),
		textFlag("id", "use `ID` as the host's ID"),
		&cli.StringSliceFlag{Name: "file-root", Usage: "serve the base environment from `DIR`"},
		&cli.StringSliceFlag{Name: "pillar-root", Usage: "read the base pillar from `DIR`"},
		&cli.StringSliceFlag{Name: "module-dirs", Aliases: []string{"m"}, Usage: "also load Python modules from `DIR`"},
		&cli.StringSliceFlag{Name: "states-dir", Usage: "also load Python states from `DIR`"},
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
		&cli.IntFlag{Name: "out-indent", Aliases: []string{"output-indent"}, Usage: "indent json and yaml by `N`; -1 is one line", DefaultText: "4 and 2"},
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
		&cli.StringFlag{Name: "timeout", Aliases: []string{"t"}, Hidden: true},
		&cli.BoolFlag{Name: "refresh-grains-cache", Aliases: []string{"no-return-event", "hard-crash", "skip-grains"}, Hidden: true},
	)
}

// flagsFirst rewrites the words as "--name=value ... -- arguments". Wrappers
// put flags after the function, and Salt accepts "-linfo" and unique prefixes.
func flagsFirst(flags []cli.Flag, argv []string) ([]string, error) {
	flags = append(slices.Clip(flags), cli.HelpFlag)
	var front, rest []string
	for i := 0; i < len(argv); i++ {
		word := argv[i]
		if word == "--" {
			rest = append(rest, argv[i+1:]...)
			break
		}
		if len(word) < 2 || word[0] != '-' || value.IsNumber(words.Value(word)) {
			rest = append(rest, word)
			continue
		}
		name, setting, hasSetting := strings.Cut(word, "=")
		if word[1] != '-' && len(word) > 2 {
			name, setting, hasSetting = word[:2], strings.TrimPrefix(word[2:], "="), true
		}
		flag, err := findFlag(flags, name)
		if err != nil {
			return nil, err
		}
		_, isToggle := flag.(*cli.BoolFlag)
		switch {
		case isToggle && hasSetting:
			return nil, usageError("%s takes no value", name)
		case isToggle:
			setting = "true"
		case !hasSetting:
			// Taking "test=True" as the value would turn a dry run into a real one.
			if i++; i == len(argv) || isKeyword(argv[i]) && flag.Names()[0] != "ssh-option" || strings.HasPrefix(argv[i], "--") {
				return nil, usageError("%s needs a value", name)
			}
			setting = argv[i]
		}
		front = append(front, "--"+flag.Names()[0]+"="+setting)
	}
	return slices.Concat(front, []string{"--"}, rest), nil
}

func isKeyword(word string) bool {
	keyword, _ := words.CutKeyword(word)
	return keyword != ""
}

func findFlag(flags []cli.Flag, written string) (cli.Flag, error) {
	var begun []cli.Flag
	var spellings []string
	for _, flag := range flags {
		for _, name := range flag.Names() {
			spelling := "--" + name
			if len(name) == 1 {
				spelling = "-" + name
			}
			if spelling == written {
				return flag, nil
			}
			if strings.HasPrefix(spelling, written) && !slices.Contains(begun, flag) {
				begun = append(begun, flag)
			}
			spellings = append(spellings, spelling)
		}
	}
	if len(begun) == 1 {
		return begun[0], nil
	}
	if hint := diag.DidYouMean(written, spellings); hint != "" && len(written) > 2 {
		return nil, usageError("unknown flag %s; %s", written, hint)
	}
	return nil, usageError("unknown flag %s; --help lists them", written)
}

// optionsFrom returns the configuration options that flags set.
func optionsFrom(c *cli.Context) (*value.Dict, error) {
	options := value.NewDict()
	for _, pair := range [][2]string{
		{"id", "id"}, {"proxyid", "proxyid"}, {"return", "__return"}, {"cachedir", "cachedir"}, {"out", "output"}, {"state-output", "state_output"},
		{"log-level", "log_level"}, {"log-file-level", "log_level_logfile"},
	} {
		if c.IsSet(pair[0]) {
			options.Set(pair[1], value.String(c.String(pair[0])))
		}
	}
	for _, pair := range [][2]string{
		{"strict", "strict"}, {"retcode-passthrough", "retcode_passthrough"}, {"output-diff", "state_output_diff"}, {"fail-on-change", "fail_on_change"},
	} {
		if c.Bool(pair[0]) {
			options.Set(pair[1], value.True)
		}
	}
	for _, pair := range [][2]string{{"file-root", "file_roots"}, {"pillar-root", "pillar_roots"}} {
		folders := value.NewList()
		for _, folder := range c.StringSlice(pair[0]) {
			absolute, err := filepath.Abs(folder)
			if err != nil {
				return nil, err
			}
			folders.Append(value.String(absolute))
			options.Set(pair[1], value.NewDict().Set("base", folders))
		}
	}
	for _, pair := range [][2]string{{"module-dirs", "module_dirs"}, {"states-dir", "states_dirs"}} {
		if c.IsSet(pair[0]) {
			options.Set(pair[1], value.StringList(strings.Split(strings.Join(c.StringSlice(pair[0]), ","), ",")...))
		}
	}
	if c.IsSet("state-verbose") {
		verbose, ok := words.Value(c.String("state-verbose")).(value.Bool)
		if !ok {
			return nil, usageError("--state-verbose must be True or False, not '%s'", c.String("state-verbose"))
		}
		options.Set("state_verbose", verbose)
	}
	return options, checkChoices(options)
}

// checkChoices refuses a misspelled format or level before anything runs.
func checkChoices(options *value.Dict) error {
	if options.Has("output") {
		if err := output.Check(options.Text("output")); err != nil {
			return usageError("%w", err)
		}
	}
	mode := strings.TrimSuffix(strings.ToLower(options.Text("state_output")), "_id")
	if options.Has("state_output") && !slices.Contains(output.StateOutputs(), mode) {
		return usageError("unknown state output '%s'; choose from %s", mode, strings.Join(output.StateOutputs(), ", "))
	}
	for _, name := range []string{"log_level", "log_level_logfile"} {
		if _, err := diag.ParseLevel(strings.ToLower(options.Text(name))); err != nil && options.Text(name) != "" {
			return usageError("%w", err)
		}
	}
	return nil
}
