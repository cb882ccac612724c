// Package program runs the command-line client of an application.
package program

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Program is a client, and how to run it. Its Argv leads every command.
type Program struct {
	process.Command
	// Package is the Debian package that has it.
	Package string
}

// New returns the program of a name, or at a path.
func New(name, debianPackage string, lead ...string) Program {
	return Program{process.Command{Argv: append([]string{name}, lead...), Dir: "/"}, debianPackage}
}

// Check returns a system.MissingError if the program is not installed now.
func (p Program) Check() error {
	if process.Which(p.Argv[0]) == "" {
		return system.Missing("the program '%s' was not found; on Debian it is in the package %s", p.Argv[0], p.Package)
	}
	return nil
}

// As returns the program as a user runs it.
func (p Program) As(user string) Program {
	p.User = user
	return p
}

// With returns the program with more leading arguments.
func (p Program) With(args ...string) Program {
	p.Argv = slices.Concat(p.Argv, args)
	return p
}

// Fed returns the program with text on its standard input, for one command.
func (p Program) Fed(text string) Program {
	p.Stdin = strings.NewReader(text)
	return p
}

// Query runs a command that only observes, and leaves its exit status to the caller.
func (p Program) Query(h *system.Host, args ...string) (process.Result, error) {
	if err := p.Check(); err != nil {
		return process.Result{}, err
	}
	return process.Query(h, p.With(args...).Command)
}

// Output is Query for a command that must succeed.
func (p Program) Output(h *system.Host, args ...string) (string, error) {
	return process.Output(p.Query(h, args...))
}

// Run runs a command that changes something. Any exit status but 0 is an error.
func (p Program) Run(w system.Writer, args ...string) (process.Result, error) {
	if err := p.Check(); err != nil {
		return process.Result{}, err
	}
	result, err := process.Run(w, p.With(args...).Command)
	if err == nil {
		err = result.Failure()
	}
	return result, err
}

// RunOn is Run with names from the tree, which must not pass for options, at the end.
func (p Program) RunOn(w system.Writer, names ...string) (process.Result, error) {
	if err := Operands(names...); err != nil {
		return process.Result{}, err
	}
	return p.Run(w, names...)
}

// Step is a change that also gives what its program printed.
type Step func(system.Writer) (process.Result, error)

// Action is the step for a caller that needs no output.
func (s Step) Action(w system.Writer) error {
	_, err := s(w)
	return err
}

// Text carries out the step, and gives its standard output.
func (s Step) Text(h *system.Host) (value.Value, error) {
	result, err := system.Write(h, s)
	return value.String(strings.TrimRight(result.Stdout, " \r\n")), err
}

// StepOn returns RunOn as a change for later.
func (p Program) StepOn(names ...string) Step {
	return func(w system.Writer) (process.Result, error) { return p.RunOn(w, names...) }
}

// Action returns Run as a change for later.
func (p Program) Action(args ...string) system.Action {
	return func(w system.Writer) error {
		_, err := p.Run(w, args...)
		return err
	}
}

// ActionOn is StepOn with no output.
func (p Program) ActionOn(names ...string) system.Action { return p.StepOn(names...).Action }

// Operands refuses a name that a program would take for an option.
func Operands(names ...string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") {
			return fmt.Errorf("'%s' cannot be a name: it would be read as an option", name)
		}
	}
	return nil
}

// Options gathers the options of a command.
type Options []string

// Switch adds an option that takes no value, if on.
func (o Options) Switch(option string, on bool) Options {
	if on {
		return append(o, option)
	}
	return o
}

// Value adds "option=text" for each text that is not empty.
func (o Options) Value(option string, texts ...string) Options {
	for _, text := range texts {
		o = o.Switch(option+"="+text, text != "")
	}
	return o
}

// When returns the words if the condition holds.
func When(condition bool, words ...string) []string {
	if condition {
		return words
	}
	return nil
}

// Lines returns the lines of a program's output that are not empty.
func Lines(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
}

// Environment returns a dict as NAME=value settings.
func Environment(variables *value.Dict) (settings []string) {
	for name, v := range variables.All() {
		settings = append(settings, value.Str(name)+"="+value.Str(v))
	}
	return settings
}
