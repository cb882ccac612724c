// Package supervisord holds the execution functions for the processes of supervisord.
package supervisord

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/supervisor"
	"pinch/internal/value"
)

// Functions returns the supervisord module.
func Functions() []*minion.Function {
	functions := []*minion.Function{
		call.Declare("supervisord.status", "Gives the state of each process.", func(c *minion.Context, a *supervisor.Daemon) (value.Value, error) {
			return a.Status(c.Host)
		}),
	}
	for _, command := range []string{"start", "stop", "restart", "add", "remove"} {
		functions = append(functions, call.Declare("supervisord."+command, describe(command), func(c *minion.Context, a *nameArgs) (value.Value, error) {
			return control(c, a.Daemon, command, a.Name)
		}))
	}
	for _, command := range []string{"reread", "update"} {
		functions = append(functions, call.Declare("supervisord."+command, describe(command), func(c *minion.Context, a *supervisor.Daemon) (value.Value, error) {
			return control(c, *a, command)
		}))
	}
	return functions
}

type nameArgs struct {
	Name string `arg:"name='all'" doc:"A process, or a group as 'name:'."`
	supervisor.Daemon
}

func describe(command string) string {
	return "Runs `supervisorctl " + command + "`, and gives its output."
}

func control(c *minion.Context, daemon supervisor.Daemon, command string, names ...string) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		output, err := daemon.Control(w, command, names...)
		return value.String(output), err
	})
}
