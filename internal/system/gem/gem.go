// Package gem manages Ruby's packages.
package gem

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Ruby holds the arguments that choose a gem program.
type Ruby struct {
	_      call.Unsupported `arg:"ruby=None"`
	GemBin string           `arg:"gem_bin=None" doc:"The path of gem, as for a Ruby of rbenv or RVM."`
}

// Options holds the arguments that say what to install.
type Options struct {
	Version     string `arg:"version=None" doc:"A version, or a condition such as '>= 2'."`
	Rdoc        bool   `arg:"rdoc=False" doc:"With ri, also install the documentation."`
	Ri          bool   `arg:"ri=False" doc:"With rdoc, also install the documentation."`
	PreReleases bool   `arg:"pre_releases=False" doc:"Also take pre-releases."`
	Proxy       string `arg:"proxy=None" doc:"A proxy's URL."`
	Source      string `arg:"source=None" doc:"Another server of gems."`
}

// Gem is the program, as one user runs it.
type Gem struct{ client program.Program }

// As returns the gem program of a user.
func (r Ruby) As(user string) Gem { return Gem{program.New(cmp.Or(r.GemBin, "gem"), "ruby").As(user)} }

// List gives the versions of each gem whose name matches a regular expression.
func (g Gem) List(h *system.Host, pattern string) (*value.Dict, error) {
	if err := program.Operands(pattern); err != nil {
		return nil, err
	}
	output, err := g.client.Output(h, "list", "--local", pattern)
	gems := value.NewDict()
	for _, found := range regexp.MustCompile(`(?m)^(\S+) \((.+)\)`).FindAllStringSubmatch(output, -1) {
		gems.Set(found[1], value.StringList(strings.Split(found[2], ", ")...))
	}
	return gems, err
}

// Has reports whether a gem is installed, in a version that meets the condition if one is given.
func (g Gem) Has(h *system.Host, name, version string) (bool, error) {
	if err := program.Operands(name); err != nil {
		return false, err
	}
	result, err := g.client.With(program.Options{"list", "--installed", "--exact"}.Value("--version", version)...).Query(h, name)
	if err != nil || strings.TrimSpace(result.Stdout) == "false" {
		return false, err
	}
	return result.Code == 0, result.Failure()
}

// Install installs gems.
func (g Gem) Install(o Options, names ...string) system.Action {
	client := g.client.With(program.Options{"install"}.Value("--version", o.Version).Switch("--no-document", !o.Rdoc || !o.Ri).
		Switch("--prerelease", o.PreReleases).Value("--source", o.Source)...)
	client.Env = program.Options{}.Value("http_proxy", o.Proxy).Value("https_proxy", o.Proxy)
	return client.ActionOn(names...)
}

// Uninstall removes all versions of gems.
func (g Gem) Uninstall(names ...string) system.Action {
	return func(w system.Writer) error {
		result, err := g.client.With("uninstall", "--all", "--executables").RunOn(w, names...)
		if kept := regexp.MustCompile(`(?m)^.* cannot be uninstalled .*`).FindString(result.Stdout); kept != "" && err == nil && !strings.Contains(result.Stdout, "Successfully") {
			err = errors.New(kept) // For one that comes with Ruby, gem exits 0.
		}
		return err
	}
}

// Update takes the newest versions of gems.
func (g Gem) Update(names ...string) program.Step { return g.client.With("update").StepOn(names...) }

// UpdateSystem takes a version of RubyGems itself, by default the newest.
func (g Gem) UpdateSystem(version string) program.Step {
	return g.client.With("update", "--system").StepOn(strings.Fields(version)...)
}

// Version gives that of RubyGems.
func (g Gem) Version(h *system.Host) (string, error) {
	output, err := g.client.Output(h, "--version")
	return strings.TrimSpace(output), err
}

// Outdated gives the newest version of each gem that has a newer one.
func (g Gem) Outdated(h *system.Host) (*value.Dict, error) {
	output, err := g.client.Output(h, "outdated")
	newest := value.NewDict()
	for _, found := range regexp.MustCompile(`(?m)^(\S+) \(\S+ < (\S+)\)`).FindAllStringSubmatch(output, -1) {
		newest.Set(found[1], value.String(found[2]))
	}
	return newest, err
}

// Sources gives the servers of gems.
func (g Gem) Sources(h *system.Host) ([]string, error) {
	output, err := g.client.Output(h, "sources", "--list")
	return slices.DeleteFunc(program.Lines(output), func(line string) bool { return strings.HasPrefix(line, "***") }), err
}

// AddSource adds a server, which must answer.
func (g Gem) AddSource(url string) program.Step { return g.client.With("sources", "--add").StepOn(url) }

// RemoveSource removes a server.
func (g Gem) RemoveSource(url string) program.Step {
	return g.client.With("sources", "--remove").StepOn(url)
}
