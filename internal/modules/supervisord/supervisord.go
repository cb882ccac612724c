// Package supervisord holds the execution functions for the processes of supervisord.
package supervisord

import (
	"cmp"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/ini"
	"pinch/internal/system/supervisor"
	"pinch/internal/value"
)

// Functions returns the supervisord module.
func Functions() []*minion.Function {
	functions := []*minion.Function{
		call.Declare("supervisord.status", "Gives the state of each process.", func(c *minion.Context, a *someArgs) (value.Value, error) {
			return a.Status(c.Host, strings.Fields(a.Name)...)
		}),
		call.Declare("supervisord.status_raw", describe("status"), func(c *minion.Context, a *someArgs) (value.Value, error) {
			report, err := a.Report(c.Host, strings.Fields(a.Name)...)
			return value.String(report), err
		}),
		call.Declare("supervisord.status_bool", "Tells whether a process exists, in a state if one is given.", func(c *minion.Context, a *stateArgs) (value.Value, error) {
			all, err := a.Status(c.Host)
			return value.Bool(all.Has(a.Name) && (a.State == "" || all.Dict(a.Name).Text("state") == a.State)), err
		}),
		call.Declare("supervisord.custom", "Runs any command of supervisorctl, and gives its output.", func(c *minion.Context, a *commandArgs) (value.Value, error) {
			command, rest, _ := strings.Cut(strings.TrimSpace(a.Command), " ")
			return control(c, a.Daemon, command, strings.Fields(rest)...)
		}),
		call.Declare("supervisord.options", "Gives the settings of a program.", options),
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

type (
	nameArgs struct {
		Name string `arg:"name='all'" doc:"A process, or a group as 'name:'."`
		supervisor.Daemon
	}
	someArgs struct {
		Name string `arg:"name=None" doc:"Only this process, or a group as 'name:'."`
		supervisor.Daemon
	}
	stateArgs struct {
		Name  string `arg:"name" doc:"The process."`
		State string `arg:"expected_state=None" doc:"Such as RUNNING."`
		supervisor.Daemon
	}
	commandArgs struct {
		Command string `arg:"command" doc:"The command, with its arguments."`
		supervisor.Daemon
	}
	optionsArgs struct {
		Name string `arg:"name" doc:"The program."`
		File string `arg:"conf_file=None" doc:"The file that has its section. By default supervisord's own."`
	}
)

func describe(command string) string {
	return "Runs `supervisorctl " + command + "`, and gives its output."
}

func control(c *minion.Context, daemon supervisor.Daemon, command string, names ...string) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		output, err := daemon.Control(w, command, names...)
		return value.String(output), err
	})
}

func options(c *minion.Context, a *optionsArgs) (value.Value, error) {
	usual := "/etc/supervisor/supervisord.conf"
	if !files.Exists(c.Host, usual) {
		usual = "/etc/supervisord.conf"
	}
	path := cmp.Or(a.File, usual)
	file, err := ini.Open(c.Host, path, ini.Format{Separator: "="})
	if err != nil {
		return nil, err
	}
	section := file.Data().Dict("program:" + a.Name)
	if section == nil {
		return nil, fmt.Errorf("%s has no section for the program '%s'", path, a.Name)
	}
	settings := value.NewDict()
	for key, v := range section.All() {
		text, _, _ := strings.Cut(value.Str(v), ";")
		text = strings.TrimSpace(text)
		setting, isNumber := value.ParseInt(text, 10)
		if word := strings.ToLower(text); word == "true" || word == "false" {
			setting = value.Bool(word == "true")
		} else if !isNumber {
			setting = value.String(text)
		}
		settings.Put(key, setting)
	}
	return settings, nil
}
