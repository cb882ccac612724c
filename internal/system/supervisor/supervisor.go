// Package supervisor controls the processes of supervisord.
package supervisor

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Daemon holds the arguments that say how to reach supervisord.
type Daemon struct {
	User     string `arg:"user=None" doc:"The user to run supervisorctl as."`
	ConfFile string `arg:"conf_file=None" doc:"supervisord's configuration."`
	BinEnv   string `arg:"bin_env=None" doc:"The path of supervisorctl, or a virtual environment that has it."`
}

func (d Daemon) client(h *system.Host) program.Program {
	path := cmp.Or(d.BinEnv, "supervisorctl")
	if d.BinEnv != "" && files.IsDir(h, path) {
		path = filepath.Join(path, "bin", "supervisorctl")
	}
	return program.New(path, "supervisor", program.Options{}.Value("--configuration", d.ConfFile)...).As(d.User)
}

// Report gives the output of "status", for all processes or the named ones.
func (d Daemon) Report(h *system.Host, names ...string) (string, error) {
	const someStopped = 3
	if err := program.Operands(names...); err != nil {
		return "", err
	}
	result, err := d.client(h).With("status").Query(h, names...)
	if err == nil && result.Code != 0 && result.Code != someStopped && !strings.Contains(result.Stdout, "(no such ") {
		err = system.Missing("%v", result.Failure()) // An earlier state may start the daemon.
	}
	return strings.TrimSpace(result.Stdout), err
}

// Status gives the state of each of those processes, and the reason for it.
func (d Daemon) Status(h *system.Host, names ...string) (*value.Dict, error) {
	report, err := d.Report(h, names...)
	all := value.NewDict()
	for _, found := range regexp.MustCompile(`(?m)^(\S+) +([A-Z]+) *(.*)`).FindAllStringSubmatch(report, -1) {
		all.Set(found[1], value.NewDict().Set("state", value.String(found[2])).Set("reason", value.String(strings.TrimSpace(found[3]))))
	}
	return all, err
}

// Pending gives the changes to the configuration that the daemon has yet to take in, such as "web: changed".
func (d Daemon) Pending(h *system.Host) ([]string, error) {
	output, err := d.client(h).Output(h, "reread")
	return regexp.MustCompile(`(?m)^\S+: (available|changed|disappeared)$`).FindAllString(output, -1), err
}

// Control runs a command of supervisorctl on processes or groups, and gives its output.
func (d Daemon) Control(w system.Writer, command string, names ...string) (string, error) {
	if err := program.Operands(names...); err != nil {
		return "", err
	}
	result, err := d.client(w.Host()).With(command).Run(w, names...)
	output := strings.TrimSpace(result.Stdout)
	if err == nil && strings.Contains(output, "ERROR") && !strings.Contains(output, "already") && !strings.Contains(output, "not running") {
		err = errors.New(output) // Before version 4 the exit status is always 0.
	}
	return output, err
}

// Action is Control as a change for later.
func (d Daemon) Action(command string, names ...string) system.Action {
	return func(w system.Writer) error {
		_, err := d.Control(w, command, names...)
		return err
	}
}
