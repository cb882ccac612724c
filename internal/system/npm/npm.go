// Package npm manages Node's packages.
package npm

import (
	"cmp"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
	"pinch/render/json"
)

// Client is npm.
func Client() program.Program { return program.New("npm", "npm") }

// Project is where packages go: a folder or, with none, the global place.
type Project struct {
	Dir, User, Registry string
	Env                 []string
}

func (p Project) npm(command string) program.Program {
	client := Client().As(p.User).With(program.Options{command, "--json"}.Switch("--global", p.Dir == "")...)
	client.Dir = cmp.Or(p.Dir, client.Dir)
	client.Env = append(program.Options{"npm_config_update_notifier=false"}.Value("npm_config_registry", p.Registry), p.Env...)
	return client
}

// observe keeps npm from writing a log of its own.
func (p Project) observe(h *system.Host, command string, args ...string) (*value.Dict, error) {
	result, err := p.npm(command).With("--logs-max=0", "--cache=/dev/null").Query(h, args...)
	if err != nil {
		return nil, err
	}
	// npm list also exits 1 for a package that is merely missing.
	answer, err := json.Load(&diag.Source{Name: "npm", Text: result.Stdout})
	report, _ := answer.(*value.Dict)
	if code := report.Dict("error").Text("code"); err != nil || code != "" && code != "ELSPROBLEMS" && code != "ENOENT" {
		return nil, cmp.Or(result.Failure(), err)
	}
	return report, nil
}

// List describes each package that was installed by name.
func (p Project) List(h *system.Host) (*value.Dict, error) {
	report, err := p.observe(h, "list", "--depth=0")
	return report.Dict("dependencies").Clone(), err
}

// IsComplete reports whether the folder has all that its package.json asks for.
func (p Project) IsComplete(h *system.Host) (bool, error) {
	if !files.IsFile(h, p.Dir+"/package.json") {
		return false, system.Missing("%s has no package.json", p.Dir)
	}
	report, err := p.observe(h, "list", "--all")
	return !report.Has("error"), err
}

// Install installs packages or, with none, those of package.json.
func (p Project) Install(packages ...string) system.Action {
	return p.npm("install").ActionOn(packages...)
}

// Uninstall removes a package.
func (p Project) Uninstall(name string) system.Action { return p.npm("uninstall").ActionOn(name) }

// CachePath gives the folder of the cache.
func (p Project) CachePath(h *system.Host) (string, error) {
	output, err := p.npm("config").With("--logs-max=0").Output(h, "get", "cache")
	return strings.Trim(output, "\"\n"), err
}

// Cached gives the keys of the cache, or of one package in it.
func (p Project) Cached(h *system.Host, name string) ([]string, error) {
	if err := program.Operands(name); err != nil {
		return nil, err
	}
	output, err := p.npm("cache").With("--no-json", "--logs-max=0", "ls").Output(h, strings.Fields(name)...)
	return program.Lines(output), err
}

// CleanCache gives the action that takes a package out of the cache, or with no name all of them. It is nil if there is nothing to take.
func (p Project) CleanCache(h *system.Host, name string, force bool) (system.Action, error) {
	keys, err := p.Cached(h, name)
	if len(keys) == 0 {
		return nil, err
	}
	return p.npm("cache").With(program.Options{"--no-json", "clean"}.Switch("--force", force)...).ActionOn(program.When(name != "", keys...)...), nil
}

// Split divides "@scope/name@1.0" into its name and version.
func Split(spec string) (name, version string) {
	if at := strings.LastIndex(spec, "@"); at > 0 {
		return spec[:at], spec[at+1:]
	}
	return spec, ""
}
