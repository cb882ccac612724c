// Package pip holds the states for Python packages and virtual environments.
package pip

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/shell"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/pip"
	"pinch/internal/value"
)

// Functions returns the pip states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("pip.installed", "Installs Python packages.", installed),
		state.Declare("pip.removed", "Removes a Python package.", removed),
		state.Declare("pip.uptodate", "Upgrades each Python package that has a newer version.", uptodate),
	}
}

type (
	installedArgs struct {
		Name         string          `arg:"name" doc:"A package, perhaps with versions as in 'django >= 4, < 5', or a URL."`
		Pkgs         []string        `arg:"pkgs=None" doc:"Several, in place of name."`
		PipBin       string          `arg:"pip_bin=None" doc:"An older name for bin_env."`
		Requirements shell.CommaList `arg:"requirements=None" doc:"Requirements files, in place of name."`
		pip.Site
		pip.Options
		_ call.Unsupported `arg:"download=None"`
		_ call.Unsupported `arg:"build=None"`
		_ call.Unsupported `arg:"mirrors=None"`
		_ call.Unsupported `arg:"no_install=False"`
		_ call.Unsupported `arg:"no_download=False"`
		_ call.Ignored     `arg:"download_cache=None"`
		_ call.Ignored     `arg:"repo=None"`
		_ call.Strays      `arg:"**kwargs"`
	}
	uptodateArgs struct {
		Name string `arg:"name" doc:"A label."`
		pip.Site
		_ call.Ignored `arg:"use_vt=False"`
	}
	removedArgs struct {
		Name string `arg:"name" doc:"The package."`
		pip.Site
		Requirements shell.CommaList `arg:"requirements=None" doc:"Requirements files, whose packages go with it."`
		Log          string          `arg:"log=None" doc:"A file for pip's log."`
		_            call.Ignored    `arg:"proxy=None"`
		_            call.Ignored    `arg:"timeout=None"`
		_            call.Ignored    `arg:"use_vt=False"`
	}
)

func installed(c *state.Context, a *installedArgs) (result state.Result, err error) {
	a.BinEnv, a.User = cmp.Or(a.BinEnv, a.PipBin), cmp.Or(a.User, c.Host.Runas)
	if len(a.Pkgs) == 0 {
		a.Pkgs = []string{a.Name}
	}
	defer func() { result.Extra = value.NewDict().Set("name", value.String(strings.Join(a.Pkgs, ";"))) }()
	if len(a.Requirements)+len(a.Editable) > 0 {
		return installListed(c, a)
	}
	before, err := a.List(c.Host, a.Target)
	if err != nil {
		return result, err
	}
	var missing []string
	notes := ""
	for _, text := range a.Pkgs {
		r := pip.Parse(text)
		if version := before.Text(r.Name); a.Forced() || !r.MetBy(version) || a.Upgrade && !a.IsNewest(c.Host, a.Index, r, version) {
			missing = append(missing, text)
		} else {
			notes += "Python package " + text + " was already installed\n"
		}
	}
	pending := "Python package(s) set to be installed:\n" + strings.Join(a.Pkgs, "\n")
	switch {
	case missing == nil && a.Upgrade:
		return state.Done("%sAll specified packages are already installed and up-to-date", notes), nil
	case missing == nil:
		return state.Done("%sAll specified packages are already installed", notes), nil
	case len(a.Pkgs) == 1:
		pending = "Python package " + missing[0] + " is set to be installed"
	}
	return c.Change(state.Change{Comment: pending, Apply: func(w system.Writer) (state.Result, error) {
		changes, err := a.install(w, missing, before)
		return state.Done("%sAll packages were successfully installed", notes).With(changes), err
	}})
}

func (a *installedArgs) install(w system.Writer, packages []string, before *value.Dict) (*value.Dict, error) {
	_, installed, err := a.Install(w, &a.Options, packages, nil)
	if err != nil || !installed {
		return nil, err
	}
	after, err := a.List(w.Host(), a.Target)
	changes := value.NewDict()
	for _, text := range packages {
		if name := pip.Parse(text).Name; !after.Has(name) {
			changes.Set(text+"==???", value.String("Installed"))
		} else if a.Forced() || after.Text(name) != before.Text(name) {
			changes.Set(name+"=="+after.Text(name), value.String("Installed"))
		}
	}
	return changes, err
}

// needsPip reports whether pip may have work to do for packages and requirements files.
func needsPip(h *system.Host, site pip.Site, o *pip.Options, packages []string, lists []pip.File) (bool, error) {
	if o.Forced() || o.Upgrade || o.Target != "" || len(o.Editable) > 0 {
		return true, nil
	}
	lines := strings.Join(packages, "\n")
	for _, list := range lists {
		lines += "\n" + list.Text
	}
	met, err := site.Meets(h, strings.Split(lines, "\n"))
	return !met, err
}

func installListed(c *state.Context, a *installedArgs) (state.Result, error) {
	lists, err := source.Requirements(c.Context, a.Requirements, a.Cwd)
	if err != nil {
		return state.Result{}, err
	}
	const unchanged = "Requirements were already installed."
	if needed, err := needsPip(c.Host, a.Site, &a.Options, nil, lists); err != nil || !needed {
		return state.Done(unchanged), err
	}
	var pending, done []string
	changes := value.NewDict()
	if named := strings.Join(a.Requirements, ","); named != "" {
		pending, done = append(pending, "Requirements file '"+named+"' will be processed."), append(done, "Successfully processed requirements file "+named+".")
		changes.Set("requirements", value.True)
	}
	if named := strings.Join(a.Editable, ","); named != "" {
		pending = append(pending, `Package will be installed in editable mode (i.e. setuptools "develop mode") from `+named+".")
		done = append(done, "Package successfully installed from VCS checkout "+named+".")
		changes.Set("editable", value.True)
	}
	return c.Change(state.Change{Comment: strings.Join(pending, " "), Apply: func(w system.Writer) (state.Result, error) {
		if _, installed, err := a.Install(w, &a.Options, nil, lists); err != nil || !installed {
			return state.Done(unchanged), err
		}
		return state.Done("%s", strings.Join(done, " ")).With(changes), nil
	}})
}

func removed(c *state.Context, a *removedArgs) (state.Result, error) {
	if all, err := a.List(c.Host, ""); err != nil || !all.Has(pip.Normalize(a.Name)) {
		return state.Done("Package is not installed."), err
	}
	lists, err := source.Requirements(c.Context, a.Requirements, a.Cwd)
	if err != nil {
		return state.Result{}, err
	}
	return c.Act(a.Uninstall([]string{a.Name}, lists, a.Log), state.Done("Package %s is set to be removed", a.Name),
		state.Done("Package was successfully removed.").Noting(a.Name, "Removed"))
}

func uptodate(c *state.Context, a *uptodateArgs) (state.Result, error) {
	current := state.Done("System is already up-to-date.")
	outdated, err := a.Outdated(c.Host)
	if err != nil || outdated.Len() == 0 {
		return current, err
	}
	return c.Change(state.Change{Comment: "System update will be performed", Apply: func(w system.Writer) (state.Result, error) {
		report, err := a.TakeNewest(w, outdated)
		if report.Dict("changes").Len() == 0 { // One package holds another back.
			return current, err
		}
		return state.Done("Upgrade successful.").With(report), err
	}})
}
