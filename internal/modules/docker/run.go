package docker

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
	"pinch/internal/words"
)

// running returns the functions that run something, and that tell what it did.
func running() []*minion.Function {
	return []*minion.Function{
		call.Declare("docker.create", "Creates a container, and gives its ID and name.", create),
		call.Declare("docker.run_container", "Runs a container once, and gives its exit status and output.", func(c *minion.Context, a *onceArgs) (value.Value, error) {
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return engine(c).Run(w, a.Launch, a.Errand) })
		}),
		call.Declare("docker.wait", "Waits for a container to stop, and gives its exit status.", wait),
		call.Declare("docker.logs", "Gives what a container has printed.", logs),
		call.Declare("docker.diff", "Lists the paths of a container that differ from its image, under `Added`, `Changed` and `Deleted`.", diff),
		call.Declare("docker.top", "Describes each process of a container.", top),
		exec("run", "what it printed", func(all *value.Dict) value.Value {
			return value.String(strings.Trim(all.Text("stdout")+"\n"+all.Text("stderr"), "\n"))
		}),
		exec("run_stdout", "its standard output", func(all *value.Dict) value.Value { return all.Get("stdout") }),
		exec("run_stderr", "its standard error", func(all *value.Dict) value.Value { return all.Get("stderr") }),
		exec("retcode", "its exit status", func(all *value.Dict) value.Value { return all.Get("retcode") }),
		exec("run_all", "what cmd.run_all would", func(all *value.Dict) value.Value { return all }),
	}
}

type (
	createArgs struct {
		docker.Launch
		Start bool `arg:"start=False" doc:"Also start it."`
	}
	onceArgs struct {
		docker.Launch
		docker.Errand
	}
	waitArgs struct {
		nameArgs
		Lenient bool `arg:"ignore_already_stopped=False" doc:"Succeed although it has stopped before."`
		Strict  bool `arg:"fail_on_exit_status=False" doc:"Fail if it exits with anything but 0."`
	}
	logsArgs struct {
		nameArgs
		Stdout     bool   `arg:"stdout=True" doc:"Its standard output."`
		Stderr     bool   `arg:"stderr=True" doc:"Its standard error."`
		Timestamps bool   `arg:"timestamps=False" doc:"Put the time before each line."`
		Tail       string `arg:"tail='all'" doc:"Only so many lines from the end."`
		Since      int    `arg:"since=0" doc:"Only from this time, in seconds since 1970."`
	}
	execArgs struct {
		nameArgs
		Command call.Raw         `arg:"cmd" doc:"The command. No shell reads it."`
		_       call.Ignored     `arg:"exec_driver=None"`
		_       call.Unsupported `arg:"stdin=None"`
		_       call.Ignored     `arg:"python_shell=True"`
		_       call.Ignored     `arg:"output_loglevel='debug'"`
		_       call.Ignored     `arg:"use_vt=False"`
		Lenient bool             `arg:"ignore_retcode=False" doc:"Let pinch exit 0 whatever the command does."`
		_       call.Ignored     `arg:"keep_env=None"`
	}
)

func create(c *minion.Context, a *createArgs) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		made, err := engine(c).Make(w, a.Launch)
		if err != nil || !a.Start {
			return made, err
		}
		return made.Set("Started", value.True), engine(c).Command(docker.Containers, made.Text("Id"), "start", nil)(w)
	})
}

func wait(c *minion.Context, a *waitArgs) (value.Value, error) {
	container, err := engine(c).Inspect(c.Host, docker.Containers, a.Name)
	if container == nil {
		return value.NewDict().Set("result", value.Bool(a.Lenient)).Set("comment", value.String("Container '"+a.Name+"' absent")), err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		code, err := engine(c).Wait(w, container.Text("Id"))
		was := docker.Status(container)
		early := value.Str(was) == "stopped"
		result := value.NewDict().Set("result", value.Bool((!early || a.Lenient) && (!a.Strict || !value.Truth(code)))).
			Set("state", value.NewDict().Set("old", was).Set("new", value.String("stopped"))).Set("exit_status", code)
		if early {
			result.Set("comment", value.String("Container '"+a.Name+"' already stopped"))
		}
		return result, err
	})
}

func logs(c *minion.Context, a *logsArgs) (value.Value, error) {
	container, err := find(c, docker.Containers, a.Name)
	if err != nil {
		return nil, err
	}
	text, err := engine(c).Logs(c.Host, container.Text("Id"), url.Values{
		"stdout": {strconv.FormatBool(a.Stdout)}, "stderr": {strconv.FormatBool(a.Stderr)}, "timestamps": {strconv.FormatBool(a.Timestamps)},
		"tail": {a.Tail}, "since": {strconv.Itoa(a.Since)},
	})
	return value.String(text), err
}

func top(c *minion.Context, a *nameArgs) (value.Value, error) {
	container, err := find(c, docker.Containers, a.Name)
	if err != nil {
		return nil, err
	}
	answer, err := engine(c).Get(c.Host, string(docker.Containers)+container.Text("Id")+"/top")
	table, _ := answer.(*value.Dict)
	processes := value.NewList()
	for _, row := range value.Items(table.Get("Processes")) {
		process, cells := value.NewDict(), value.Items(row)
		for i, title := range value.Items(table.Get("Titles")) {
			process.Put(title, cells[min(i, len(cells)-1)])
		}
		processes.Append(process)
	}
	return processes, err
}

func diff(c *minion.Context, a *nameArgs) (value.Value, error) {
	container, err := find(c, docker.Containers, a.Name)
	if err != nil {
		return nil, err
	}
	answer, err := engine(c).Get(c.Host, string(docker.Containers)+container.Text("Id")+"/changes")
	paths := value.NewDict()
	for _, item := range value.Items(answer) {
		change, _ := item.(*value.Dict)
		if kind := map[string]string{"0": "Changed", "1": "Added", "2": "Deleted"}[change.Text("Kind")]; kind != "" {
			paths.Set(kind, value.NewList(append(value.Items(paths.Get(kind)), change.Get("Path"))...))
		}
	}
	return paths, err
}

func exec(name, what string, pick func(all *value.Dict) value.Value) *minion.Function {
	return call.Declare("docker."+name, "Runs a command in a container, and gives "+what+".", func(c *minion.Context, a *execArgs) (value.Value, error) {
		argv, badCommand := words.Split(string(a.Command))
		if slices.ContainsFunc(argv, func(word string) bool { return word != "" && strings.Trim(word, "|&;<>") == "" }) {
			badCommand = call.BadArgument("cmd", "no shell reads the command; for pipes and redirections use sh -c '...'")
		}
		container, err := find(c, docker.Containers, a.Name)
		if err = cmp.Or(badCommand, err); err != nil {
			return nil, err
		}
		return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
			result, err := engine(c).Exec(w, container.Text("Id"), argv)
			if !a.Lenient {
				c.SetRetcode(result.Code)
			}
			return pick(result.Dict()), err
		})
	})
}
