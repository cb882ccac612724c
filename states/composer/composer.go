// Package composer holds the states for the dependencies of a PHP project.
package composer

import (
	"cmp"
	"path/filepath"
	"strings"

	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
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
		Name         string            `arg:"name" doc:"The folder that has composer.json."`
		Composer     string            `arg:"composer=None" doc:"The path of composer."`
		PHP          string            `arg:"php=None" doc:"The PHP that runs it."`
		User         string            `arg:"user=None" doc:"The user to run as."`
		PreferSource bool              `arg:"prefer_source=None" doc:"Check packages out."`
		PreferDist   bool              `arg:"prefer_dist=None" doc:"Download their archives."`
		NoScripts    bool              `arg:"no_scripts=None" doc:"Run no scripts."`
		NoPlugins    bool              `arg:"no_plugins=None" doc:"Load no plugins."`
		Optimize     bool              `arg:"optimize=None" doc:"Optimize the autoloader."`
		NoDev        bool              `arg:"no_dev=None" doc:"Leave out what only development needs."`
		Quiet        bool              `arg:"quiet=False" doc:"Report no output, and so no changes."`
		Home         string            `arg:"composer_home='/root'" doc:"COMPOSER_HOME."`
		Env          shell.Environment `arg:"env=None" doc:"More environment variables."`
	}
	installedArgs struct {
		args
		AlwaysCheck bool `arg:"always_check=True" doc:"Run although the folder has a vendor folder."`
	}
)

func installed(c *state.Context, a *installedArgs) (state.Result, error) {
	if !a.AlwaysCheck && files.Exists(c.Host, filepath.Join(a.Name, "vendor")) {
		return state.Done("Composer already installed this directory"), nil
	}
	return a.run(c, "install")
}

func (a *args) run(c *state.Context, command string) (state.Result, error) {
	composer := program.New(cmp.Or(a.Composer, "composer"), "composer")
	if a.PHP != "" {
		composer = program.New(a.PHP, "php-cli", composer.Argv...)
	}
	composer.User, composer.Env = a.User, append([]string{"COMPOSER_HOME=" + a.Home}, a.Env...)
	options := program.Options{command, "--no-interaction", "--no-ansi", "--no-progress"}.Value("--working-dir", a.Name).
		Switch("--prefer-source", a.PreferSource).Switch("--prefer-dist", a.PreferDist).Switch("--no-scripts", a.NoScripts).
		Switch("--no-plugins", a.NoPlugins).Switch("--optimize-autoloader", a.Optimize).Switch("--no-dev", a.NoDev)
	return c.Change(state.Change{Comment: `The state of "` + a.Name + `" will be changed.`, Apply: func(w system.Writer) (state.Result, error) {
		result, err := composer.Run(w, options...)
		if a.Quiet {
			return state.Done("Composer %s completed successfully, output silenced by quiet flag", command), err
		}
		output := value.NewDict().Set("stderr", value.String(strings.TrimSpace(result.Stderr))).Set("stdout", value.String(strings.TrimSpace(result.Stdout)))
		return state.Done("Composer %s completed successfully", command).With(output), err
	}})
}
