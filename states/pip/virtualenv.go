package pip

import (
	"path/filepath"
	"slices"

	"pinch/internal/call"
	"pinch/internal/shell"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/pip"
	"pinch/internal/value"
)

// Virtualenv returns the virtualenv states.
func Virtualenv() []*state.Function {
	f := state.Declare("virtualenv.managed", "Creates a Python virtual environment, and installs packages in it.", managed)
	return []*state.Function{f, f.Alias("virtualenv.manage")}
}

type managedArgs struct {
	Name string `arg:"name" doc:"Its folder."`
	pip.Virtualenv
	pip.Index
	Requirements    shell.CommaList  `arg:"requirements=None" doc:"Requirements files."`
	Packages        []string         `arg:"pip_pkgs=None" doc:"Packages."`
	Cwd             string           `arg:"cwd=None" doc:"pip's working directory."`
	Env             *value.Dict      `arg:"env_vars=None" doc:"More environment variables for pip."`
	Upgrade         bool             `arg:"pip_upgrade=False" doc:"Take the newest versions that will do."`
	IgnoreInstalled bool             `arg:"pip_ignore_installed=False" doc:"Write over what is there."`
	ExistsAction    string           `arg:"pip_exists_action=None" doc:"What to do about a checkout that exists: s, i, w or b."`
	NoCacheDir      bool             `arg:"pip_no_cache_dir=False" doc:"Use no cache."`
	CacheDir        string           `arg:"pip_cache_dir=None" doc:"pip's cache."`
	_               call.Unsupported `arg:"pip_download=None"`
	_               call.Ignored     `arg:"pip_download_cache=None"`
	_               call.Strays      `arg:"**kwargs"`
}

func managed(c *state.Context, a *managedArgs) (state.Result, error) {
	if !filepath.IsAbs(a.Name) {
		return state.Result{}, call.BadArgument("name", "%s is not an absolute path", a.Name)
	}
	lists, err := source.Requirements(c.Context, a.Requirements, a.Cwd)
	if err != nil {
		return state.Result{}, err
	}
	site := pip.Site{BinEnv: a.Name, User: a.User, Cwd: a.Cwd, Env: a.Env}
	options := &pip.Options{
		Index: a.Index, Upgrade: a.Upgrade, IgnoreInstalled: a.IgnoreInstalled, ExistsAction: a.ExistsAction, NoCacheDir: a.NoCacheDir, CacheDir: a.CacheDir,
	}
	exists, fill := files.Exists(c.Host, filepath.Join(a.Name, "bin", "python")), len(lists)+len(a.Packages) > 0
	pending, done := "is set to be created", "Created new virtualenv"
	if exists && a.Clear {
		pending, done = "is set to be cleared", "Cleared existing virtualenv"
	} else if exists {
		if pending, done = "is set to get packages", "virtualenv exists"; fill {
			fill, err = needsPip(c.Host, site, options, a.Packages, lists)
		}
		if err != nil || !fill {
			return c.Unchanged("%.0svirtualenv exists", "Virtualenv %s is already created", a.Name), err
		}
	}
	return c.Change(state.Change{Comment: "Virtualenv " + a.Name + " " + pending, Apply: func(w system.Writer) (state.Result, error) {
		result := state.Done("%s", done)
		if !exists || a.Clear {
			if _, err := a.Create(w, a.Name); err != nil {
				return result, err
			}
			result = result.Noting("new", "")
		}
		if fill {
			result.Add(installInto(w, site, options, a.Packages, lists))
		}
		return result, nil
	}})
}

func installInto(w system.Writer, site pip.Site, options *pip.Options, packages []string, lists []pip.File) (result state.Result, err error) {
	before, err := site.Freeze(w.Host())
	if err != nil {
		return result, err
	}
	if _, _, err := site.Install(w, options, packages, lists); err != nil {
		return result, err
	}
	after, err := site.Freeze(w.Host())
	if !slices.Equal(before, after) {
		result.Changes = value.NewDict().Set("packages", state.OldNew(onlyIn(before, after), onlyIn(after, before)))
	}
	return result, err
}

// onlyIn gives Salt's empty text for no lines.
func onlyIn(these, others []string) value.Value {
	if lines := slices.DeleteFunc(slices.Clone(these), func(line string) bool { return slices.Contains(others, line) }); len(lines) > 0 {
		return value.StringList(lines...)
	}
	return value.String("")
}
