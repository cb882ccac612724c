// Package composer holds the execution functions for the dependencies of a PHP project.
package composer

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/composer"
	"pinch/internal/value"
)

// Functions returns the composer module.
func Functions() []*minion.Function {
	return []*minion.Function{
		declare("install"), declare("update"),
		call.Declare("composer.selfupdate", "Updates composer itself, and gives its output.", func(c *minion.Context, a *selfArgs) (value.Value, error) {
			return run(c, composer.Project{User: a.Runas, Program: a.Program, Options: composer.Options{Quiet: a.Quiet, Home: a.Home}}, "selfupdate")
		}),
		call.Declare("composer.did_composer_install", "Tells whether a folder has a vendor folder.", func(c *minion.Context, a *folderArgs) (value.Value, error) {
			return value.Bool(composer.IsInstalled(c.Host, a.Folder)), nil
		}),
	}
}

type (
	folderArgs struct {
		Folder string `arg:"dir" doc:"The folder."`
	}
	selfArgs struct {
		composer.Program
		Runas string `arg:"runas=None" doc:"The user to run as."`
		Quiet bool   `arg:"quiet=False" doc:"Report no output."`
		Home  string `arg:"composer_home='/root'" doc:"COMPOSER_HOME."`
	}
	args struct {
		Folder string `arg:"directory" doc:"The folder that has composer.json."`
		composer.Program
		Runas string `arg:"runas=None" doc:"The user to run as."`
		composer.Options
		Env shell.Environment `arg:"env=None" doc:"More environment variables."`
	}
)

func declare(command string) *minion.Function {
	return call.Declare("composer."+command, "Runs `composer "+command+"`, and gives its output.", func(c *minion.Context, a *args) (value.Value, error) {
		return run(c, composer.Project{Folder: a.Folder, User: a.Runas, Env: a.Env, Program: a.Program, Options: a.Options}, command)
	})
}

func run(c *minion.Context, project composer.Project, command string) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		result, err := project.Run(w, command)
		if project.Quiet {
			return value.True, err
		}
		return c.Report(result), err
	})
}
