package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"pinch/internal/diag"
	"pinch/internal/minion"
	statemod "pinch/internal/modules/state"
	"pinch/internal/output"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// openOutput comes before the run, so that a bad path cannot lose its report.
func openOutput(flags *cli.Context) (*os.File, error) {
	if !flags.IsSet("out-file") {
		return os.Stdout, nil
	}
	file, err := files.OpenOutput(flags.String("out-file"), flags.Bool("out-file-append"), 0o666)
	if err != nil {
		return nil, usageError("--out-file: %w", err)
	}
	return file, nil
}

func outputStyle(c *minion.Context, flags *cli.Context, to *os.File, isRun, failed bool) (string, output.Options) {
	options := output.Options{Opts: c.Opts, Color: useColor(c, flags, to), Failed: failed}
	if flags.IsSet("out-indent") {
		options.Indent = new(flags.Int("out-indent"))
	}
	format := c.Opts.Text("output")
	if format == "" || format == "highstate" {
		if format = "nested"; isRun {
			format = "highstate"
		}
	}
	return format, options
}

func show(c *minion.Context, flags *cli.Context, to *os.File, name string, result value.Value, retcode int) error {
	runs := statemod.Orchestration(name, result)
	isRun := runs != nil || statemod.ReportsARun(name)
	format, options := outputStyle(c, flags, to, isRun, retcode != exitOK)
	if flags.Bool("metadata") {
		if result = withMetadata(c, result, retcode); format == "highstate" {
			format = "nested"
		}
	}
	if runs == nil || format != "highstate" {
		runs = value.NewDict().Set("local", result)
	}
	if isRun && !flags.Bool("doc") {
		return endOutput(to, output.WriteRuns(to, format, runs, options))
	}
	text, err := output.FormatAll(format, runs, options)
	if flags.Bool("doc") {
		text = []byte(documentation(result))
	}
	if err != nil {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	return printResult(to, text)
}

func withMetadata(c *minion.Context, result value.Value, retcode int) *value.Dict {
	return value.NewDict().Set("jid", minion.JobID()).Set("return", result).Set("retcode", value.Int(retcode)).
		Set("id", c.Opts.Get("id")).Set("fun", c.Opts.Get("fun")).Set("fun_args", c.Opts.Get("arg"))
}

func printResult(to *os.File, text []byte) error {
	_, err := to.Write(text)
	return endOutput(to, err)
}

// endOutput gets the error of the writing, and closes a file that is not standard output.
func endOutput(to *os.File, err error) error {
	if to != os.Stdout {
		err = errors.Join(err, to.Close())
	}
	if err != nil && !errors.Is(err, unix.EPIPE) {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	return nil
}

func useColor(c *minion.Context, flags *cli.Context, to *os.File) bool {
	if flags.Bool("force-color") {
		return true
	}
	if flags.Bool("no-color") || os.Getenv("NO_COLOR") != "" || c.Opts.Get("color") == value.Value(value.False) {
		return false
	}
	return isTerminal(to)
}

func isTerminal(file *os.File) bool {
	_, err := unix.IoctlGetTermios(int(file.Fd()), unix.TCGETS)
	return err == nil
}

// progress returns what prints a line for each state, or nil.
func progress(c *minion.Context, flags *cli.Context) func(string) {
	if flags.Bool("no-progress") || !flags.Bool("progress") && (!isTerminal(os.Stderr) || c.Opts.Text("output") == "quiet") {
		return nil
	}
	return func(line string) {
		line = strings.ReplaceAll(diag.Printable(c.Secrets.Text(line)), "\n", " ")
		_, _ = os.Stderr.WriteString(line + "\n") // The run matters more than its progress.
	}
}

func documentation(docs value.Value) string {
	var b strings.Builder
	entries, _ := docs.(*value.Dict)
	for name, doc := range entries.All() {
		fmt.Fprintf(&b, "%s:\n\n    %s\n\n", value.Str(name), strings.ReplaceAll(value.Str(doc), "\n", "\n    "))
	}
	return strings.ReplaceAll(b.String(), "\n    \n", "\n\n")
}
