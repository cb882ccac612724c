// Package pip holds the execution functions for Python packages and virtual environments.
package pip

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/pip"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Functions returns the pip module.
func Functions() []*minion.Function {
	versions := call.Declare("pip.list", "Gives the version of each package.", list)
	return []*minion.Function{
		versions, versions.Alias("pip.list_freeze_parse"),
		call.Declare("pip.is_installed", "Tells whether a package is installed.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			all, err := a.List(c.Host, "")
			return value.Bool(all.Has(pip.Normalize(a.Name))), err
		}),
		call.Declare("pip.freeze", "Gives the packages as requirements.", func(c *minion.Context, a *pip.Site) (value.Value, error) {
			lines, err := a.Freeze(c.Host)
			return value.StringList(lines...), err
		}),
		call.Declare("pip.version", "Gives pip's version.", func(c *minion.Context, a *pip.Site) (value.Value, error) {
			version, err := a.Version(c.Host)
			return value.String(version), err
		}),
		call.Declare("pip.install", "Installs packages, and gives pip's output.", install),
		call.Declare("pip.uninstall", "Removes packages.", func(c *minion.Context, a *uninstallArgs) (value.Value, error) {
			lists, err := source.Requirements(c, a.Requirements, a.Cwd)
			if err != nil {
				return nil, err
			}
			return c.Attempt(a.Uninstall(a.Pkgs, lists, a.Log))
		}),
		call.Declare("pip.list_upgrades", "Gives the newest version of each package that has a newer one.", func(c *minion.Context, a *pip.Site) (value.Value, error) {
			return a.Outdated(c.Host)
		}),
		call.Declare("pip.upgrade_available", "Tells whether a package has a newer version.", func(c *minion.Context, a *pkgArgs) (value.Value, error) {
			all, err := a.Outdated(c.Host)
			return value.Bool(slices.ContainsFunc(all.Keys(), func(name value.Value) bool { return pip.Normalize(value.Str(name)) == pip.Normalize(a.Name) })), err
		}),
		call.Declare("pip.upgrade", "Upgrades each package that has a newer version.", upgrade),
		call.Declare("pip.list_all_versions", "Gives the versions of a package that the index has, oldest first, or None.", offered),
	}
}

type (
	listArgs struct {
		Prefix string `arg:"prefix=None" doc:"Only names that start so."`
		pip.Site
	}
	nameArgs struct {
		Name string `arg:"pkgname" doc:"The package."`
		pip.Site
	}
	installArgs struct {
		Pkgs         shell.CommaList `arg:"pkgs=None" doc:"The packages."`
		Requirements shell.CommaList `arg:"requirements=None" doc:"Requirements files."`
		pip.Site
		pip.Options
	}
	uninstallArgs struct {
		Pkgs shell.CommaList `arg:"pkgs=None" doc:"The packages."`
		pip.Site
		Requirements shell.CommaList `arg:"requirements=None" doc:"Requirements files, whose packages go too."`
		Log          string          `arg:"log=None" doc:"A file for pip's log."`
	}
	pkgArgs struct {
		Name string `arg:"pkg" doc:"The package."`
		pip.Site
	}
	offeredArgs struct {
		pkgArgs
		Alpha     bool `arg:"include_alpha=False" doc:"Also alpha releases."`
		Beta      bool `arg:"include_beta=False" doc:"Also beta releases."`
		Candidate bool `arg:"include_rc=False" doc:"Also release candidates."`
		pip.Index
	}
)

func list(c *minion.Context, a *listArgs) (value.Value, error) {
	all, err := a.List(c.Host, "")
	for _, name := range all.Keys() {
		if !strings.HasPrefix(value.Str(name), pip.Normalize(a.Prefix)) {
			all.Remove(name)
		}
	}
	return all, err
}

func install(c *minion.Context, a *installArgs) (value.Value, error) {
	lists, err := source.Requirements(c, a.Requirements, a.Cwd)
	if err != nil {
		return nil, err
	}
	return c.RunStep(func(w system.Writer) (process.Result, error) {
		result, _, err := a.Install(w, &a.Options, a.Pkgs, lists)
		return result, err
	})
}

func upgrade(c *minion.Context, a *pip.Site) (value.Value, error) {
	outdated, err := a.Outdated(c.Host)
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return a.TakeNewest(w, outdated) })
}

func offered(c *minion.Context, a *offeredArgs) (value.Value, error) {
	a.PreReleases = a.Alpha || a.Beta || a.Candidate
	versions, err := a.Offered(c.Host, a.Index, a.Name)
	versions = slices.DeleteFunc(versions, func(v string) bool {
		return !a.Alpha && strings.Contains(v, "a") || !a.Beta && strings.Contains(v, "b") || !a.Candidate && strings.Contains(v, "rc")
	})
	if slices.Reverse(versions); len(versions) == 0 {
		return value.None, err
	}
	return value.StringList(versions...), err
}
