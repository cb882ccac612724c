// Package pip manages Python packages and virtual environments.
package pip

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Site holds the arguments that choose a pip, and how it runs.
type Site struct {
	BinEnv string      `arg:"bin_env=None" doc:"A virtual environment, or the path of a pip or a Python. By default python3."`
	User   string      `arg:"user=None" doc:"The user to run as."`
	Cwd    string      `arg:"cwd=None" doc:"The working directory."`
	Env    *value.Dict `arg:"env_vars=None" doc:"More environment variables."`
}

func (s Site) pip(h *system.Host) program.Program {
	path := cmp.Or(s.BinEnv, "python3")
	var env []string
	if s.BinEnv != "" && files.IsDir(h, path) {
		path, env = filepath.Join(path, "bin", "python3"), []string{"VIRTUAL_ENV=" + path}
		if plain := strings.TrimSuffix(path, "3"); files.Exists(h, plain) {
			path = plain
		}
	}
	p := program.New(path, "python3-pip").As(s.User)
	if strings.Contains(filepath.Base(path), "python") {
		p = p.With("-m", "pip")
	}
	p.Dir, p.KeepLocale = cmp.Or(s.Cwd, p.Dir), true
	p.Env = append(append(env, "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "PYTHONDONTWRITEBYTECODE=1"), program.Environment(s.Env)...)
	return p
}

// check blames bin_env, and not a missing package, for a path that leads to no pip.
func (s Site) check(h *system.Host) error {
	if strings.Contains(s.BinEnv, "/") && s.pip(h).Check() != nil {
		return system.Missing("the bin_env %s is not a virtual environment, a pip or a Python", s.BinEnv)
	}
	return nil
}

func (s Site) output(h *system.Host, args ...string) (string, error) {
	if err := s.check(h); err != nil {
		return "", err
	}
	output, err := s.pip(h).Output(h, args...)
	if err != nil && strings.Contains(err.Error(), "No module named pip") {
		err = system.Missing("%s has no pip; on Debian it is in the package python3-pip", s.pip(h).Argv[0])
	}
	return output, err
}

type listed struct {
	Name, Version string
	Latest        string `json:"latest_version"`
	Kind          string `json:"latest_filetype"`
}

func (s Site) list(h *system.Host, options ...string) (packages []listed, _ error) {
	output, err := s.output(h, append([]string{"list", "--format=json"}, options...)...)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(output), &packages); err != nil {
		return nil, fmt.Errorf("cannot read the output of pip list: %w", err)
	}
	return packages, nil
}

// List gives the version of each package, by its normalized name. With a folder, it looks only there.
func (s Site) List(h *system.Host, folder string) (*value.Dict, error) {
	packages, err := s.list(h, program.Options{}.Value("--path", folder)...)
	versions := value.NewDict()
	for _, p := range packages {
		versions.Set(Normalize(p.Name), value.String(p.Version))
	}
	return versions, err
}

// Freeze gives the installed packages as requirements.
func (s Site) Freeze(h *system.Host) ([]string, error) {
	output, err := s.output(h, "freeze", "--all")
	return program.Lines(output), err
}

// Version gives pip's own.
func (s Site) Version(h *system.Host) (string, error) {
	output, err := s.output(h, "--version")
	version, _, _ := strings.Cut(strings.TrimPrefix(output, "pip "), " ")
	return version, err
}

// Meets reports whether the lines of a requirements file are sure to need
// nothing, which takes no network. For any but plain lines, only pip can tell.
func (s Site) Meets(h *system.Host, lines []string) (bool, error) {
	installed, err := s.List(h, "")
	unsure := slices.ContainsFunc(lines, func(line string) bool {
		line, _, _ = strings.Cut(" "+line, " #")
		r := Parse(line)
		return strings.TrimSpace(line) != "" && (!r.plain || !r.MetBy(installed.Text(r.Name)))
	})
	if err != nil || unsure {
		return false, err
	}
	dependencies, err := s.pip(h).Query(h, "check")
	return dependencies.Code == 0, err
}
