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
