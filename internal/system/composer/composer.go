// Package composer manages the dependencies of a PHP project.
package composer

import (
	"cmp"
	"path/filepath"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Program holds the arguments that choose a composer.
type Program struct {
	Composer string `arg:"composer=None" doc:"The path of composer."`
	PHP      string `arg:"php=None" doc:"The PHP that runs it."`
}

// Options holds the arguments that say how to install.
type Options struct {
	PreferSource bool   `arg:"prefer_source=None" doc:"Check packages out."`
	PreferDist   bool   `arg:"prefer_dist=None" doc:"Download their archives."`
	NoScripts    bool   `arg:"no_scripts=None" doc:"Run no scripts."`
	NoPlugins    bool   `arg:"no_plugins=None" doc:"Load no plugins."`
	Optimize     bool   `arg:"optimize=None" doc:"Optimize the autoloader."`
	NoDev        bool   `arg:"no_dev=None" doc:"Leave out what only development needs."`
	Quiet        bool   `arg:"quiet=False" doc:"Report no output."`
	Home         string `arg:"composer_home='/root'" doc:"COMPOSER_HOME."`
}

// Project is a folder that has a composer.json, and how composer runs there.
type Project struct {
	Folder, User string
	Env          []string
	Program
	Options
}

// IsInstalled reports whether a folder has its dependencies, of whatever age.
func IsInstalled(h *system.Host, folder string) bool {
	return files.Exists(h, filepath.Join(folder, "vendor"))
}

// Run carries out "install", "update" or "selfupdate".
func (p Project) Run(w system.Writer, command string) (process.Result, error) {
	composer := program.New(cmp.Or(p.Composer, "composer"), "composer")
	if p.PHP != "" {
		composer = program.New(p.PHP, "php-cli", composer.Argv...)
	}
	composer.User, composer.Env = p.User, append([]string{"COMPOSER_HOME=" + p.Home}, p.Env...)
	return composer.Run(w, program.Options{command, "--no-interaction", "--no-ansi", "--no-progress"}.Value("--working-dir", p.Folder).
		Switch("--prefer-source", p.PreferSource).Switch("--prefer-dist", p.PreferDist).Switch("--no-scripts", p.NoScripts).
		Switch("--no-plugins", p.NoPlugins).Switch("--optimize-autoloader", p.Optimize).Switch("--no-dev", p.NoDev)...)
}
