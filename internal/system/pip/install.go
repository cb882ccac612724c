package pip

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Index holds the arguments that say where packages come from.
type Index struct {
	URL          string           `arg:"index_url=None" doc:"The package index."`
	Extra        []string         `arg:"extra_index_url=None" doc:"More indexes."`
	FindLinks    []string         `arg:"find_links=None" doc:"Folders or pages that hold packages."`
	NoIndex      bool             `arg:"no_index=False" doc:"Use only find_links."`
	PreReleases  bool             `arg:"pre_releases=False" doc:"Also take pre-releases."`
	Proxy        call.Optional    `arg:"proxy=None" doc:"A proxy's URL."`
	Timeout      string           `arg:"timeout=None" doc:"Seconds to wait for the network."`
	Cert         string           `arg:"cert=None" doc:"A file of certificates to trust."`
	TrustedHosts []string         `arg:"trusted_host=None" doc:"Hosts that need no valid certificate."`
	NoBinary     []string         `arg:"no_binary=None" doc:"Packages to build from source, or ':all:'."`
	NoDeps       bool             `arg:"no_deps=False" doc:"Leave out dependencies."`
	_            call.Ignored     `arg:"use_vt=False"`
	_            call.Ignored     `arg:"use_wheel=False"`
	_            call.Ignored     `arg:"no_use_wheel=False"`
	_            call.Unsupported `arg:"process_dependency_links=False"`
}

// Options holds the arguments that say how to install.
type Options struct {
	Index
	Editable        []string      `arg:"editable=None" doc:"Folders or repositories to install in place."`
	Target          string        `arg:"target=None" doc:"A folder to install into."`
	Source          string        `arg:"source=None" doc:"Where to check out what is editable."`
	Upgrade         bool          `arg:"upgrade=False" doc:"Take the newest version that will do."`
	ForceReinstall  bool          `arg:"force_reinstall=False" doc:"Install again what is there."`
	IgnoreInstalled bool          `arg:"ignore_installed=False" doc:"Write over what is there."`
	ExistsAction    string        `arg:"exists_action=None" doc:"What to do about a checkout that exists: s, i, w or b."`
	NoCacheDir      bool          `arg:"no_cache_dir=False" doc:"Use no cache."`
	CacheDir        string        `arg:"cache_dir=None" doc:"pip's cache."`
	Log             string        `arg:"log=None" doc:"A file for pip's log."`
	GlobalOptions   []string      `arg:"global_options=None" doc:"Options for setup.py."`
	InstallOptions  []string      `arg:"install_options=None" doc:"Options for setup.py install, in pip before 23.1."`
	ExtraArgs       []value.Value `arg:"extra_args=None" doc:"More arguments for pip, each a word or {option: value}."`
}

// Forced reports whether what is installed does not count.
func (o *Options) Forced() bool { return o.ForceReinstall || o.IgnoreInstalled }

// reach gives pip the index. URLs can hold passwords, so they stay out of the process list.
func (i Index) reach(p program.Program) program.Program {
	p.Env = program.Options(p.Env).Value("PIP_INDEX_URL", i.URL).Value("PIP_PROXY", string(i.Proxy)).
		Value("PIP_EXTRA_INDEX_URL", strings.ReplaceAll(strings.Join(i.Extra, " "), ",", " "))
	var folders, urls []string // pip splits a variable at each space, which a folder may have.
	for _, place := range i.FindLinks {
		if strings.Contains(place, "://") && !strings.Contains(place, " ") {
			urls = append(urls, place)
		} else {
			folders = append(folders, place)
		}
	}
	p.Env = program.Options(p.Env).Value("PIP_FIND_LINKS", strings.Join(urls, " "))
	return p.With(program.Options{}.Value("--find-links", folders...).Switch("--no-index", i.NoIndex).Switch("--pre", i.PreReleases).
		Value("--timeout", i.Timeout).Value("--cert", i.Cert).Value("--trusted-host", i.TrustedHosts...).Value("--no-binary", i.NoBinary...)...)
}

// File is a requirements file. One that is not on the host has no Path.
type File struct{ Path, Text string }

// withLists gives run the options that name requirements files, after those in listed. A file that is not on the host is there meanwhile.
func (s Site) withLists(w system.Writer, lists []File, listed []string, run func(pip program.Program, listed []string) error) error {
	if len(lists) == 0 {
		return run(s.pip(w.Host()), listed)
	}
	next := func(path string) error {
		s.Cwd = cmp.Or(s.Cwd, filepath.Dir(path))
		return s.withLists(w, lists[1:], append(listed, "--requirement="+path), run)
	}
	if lists[0].Path != "" {
		return next(lists[0].Path)
	}
	private, err := owner.Private(w.Host(), s.User)
	if err != nil {
		return err
	}
	return files.WithTemp(w, "", ".txt", files.Text(lists[0].Text), private, next)
}

// Install runs pip install, and also reports whether it installed anything.
func (s Site) Install(w system.Writer, o *Options, packages []string, lists []File) (result process.Result, installed bool, err error) {
	if err := cmp.Or(s.check(w.Host()), program.Operands(packages...)); err != nil {
		return result, false, err
	}
	args := program.Options{}.Value("--editable", o.Editable...).Value("--target", o.Target).Value("--src", o.Source).
		Switch("--upgrade", o.Upgrade).Switch("--force-reinstall", o.ForceReinstall).Switch("--ignore-installed", o.IgnoreInstalled).
		Value("--exists-action", o.ExistsAction).Switch("--no-deps", o.NoDeps).Switch("--no-cache-dir", o.NoCacheDir).
		Value("--cache-dir", o.CacheDir).Value("--log", o.Log).Value("--global-option", o.GlobalOptions...).Value("--install-option", o.InstallOptions...)
	for _, extra := range o.ExtraArgs {
		pairs, isDict := extra.(*value.Dict)
		args = args.Switch(value.Str(extra), !isDict)
		for option, v := range pairs.All() {
			args = append(args, value.Str(option), value.Str(v))
		}
	}
	err = s.withLists(w, lists, nil, func(pip program.Program, listed []string) (err error) {
		result, err = o.reach(pip.With("install")).Run(w, slices.Concat(args, listed, packages)...)
		return err
	})
	return result, strings.Contains(result.Stdout, "Successfully installed"), err
}

// Uninstall removes packages, and those that requirements files name. log may be a file for pip's log.
func (s Site) Uninstall(names []string, lists []File, log string) system.Action {
	return func(w system.Writer) error {
		if err := s.check(w.Host()); err != nil {
			return err
		}
		return s.withLists(w, lists, nil, func(pip program.Program, listed []string) error {
			return pip.With(program.Options{"uninstall", "--yes"}.Value("--log", log)...).With(listed...).ActionOn(names...)(w)
		})
	}
}
