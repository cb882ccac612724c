// Package composer holds the states for the dependencies of a PHP project.
package composer

import (
	"strings"

	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/composer"
	"pinch/internal/value"
)

// Functions returns the composer states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("composer.installed", "Runs `composer install` in a folder.", installed),
		state.Declare("composer.update", "Runs `composer update` in a folder.", func(c *state.Context, a *args) (state.Result, error) {
			return a.run(c, "update")
		}),
	}
}

type (
	args struct {
		Name string `arg:"name" doc:"The folder that has composer.json."`
		composer.Program
		User string `arg:"user=None" doc:"The user to run as."`
		composer.Options
		Env shell.Environment `arg:"env=None" doc:"More environment variables."`
	}
	installedArgs struct {
		args
		AlwaysCheck bool `arg:"always_check=True" doc:"Run although the folder has a vendor folder."`
	}
)

func installed(c *state.Context, a *installedArgs) (state.Result, error) {
	if !a.AlwaysCheck && composer.IsInstalled(c.Host, a.Name) {
		return state.Done("Composer already installed this directory"), nil
	}
	return a.run(c, "install")
}

func (a *args) run(c *state.Context, command string) (state.Result, error) {
	return c.Change(state.Change{Comment: `The state of "` + a.Name + `" will be changed.`, Apply: func(w system.Writer) (state.Result, error) {
		result, err := composer.Project{Folder: a.Name, User: a.User, Env: a.Env, Program: a.Program, Options: a.Options}.Run(w, command)
		if a.Quiet {
			return state.Done("Composer %s completed successfully, output silenced by quiet flag", command), err
		}
		output := value.NewDict().Set("stderr", value.String(strings.TrimSpace(result.Stderr))).Set("stdout", value.String(strings.TrimSpace(result.Stdout)))
		return state.Done("Composer %s completed successfully", command).With(output), err
	}})
}
