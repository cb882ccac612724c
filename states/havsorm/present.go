package havsorm

import (
	"cmp"
	"path/filepath"
	"regexp"

	"pinch/fileserver/nixcache"
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/nixconf"
	"pinch/internal/system/nixstore"
	"pinch/internal/system/services"
	"pinch/internal/value"
	"pinch/nix/builtins"
	"pinch/nix/store"
	"pinch/render/nixsls"
)

type presentArgs struct {
	Name     string      `arg:"name" doc:"Not used."`
	Version  string      `arg:"version=None" doc:"The release of Nix. By default it is builtins.nixVersion."`
	Settings *value.Dict `arg:"settings=None" doc:"All that nix.conf holds. They also apply while Nix is substituted. By default an existing nix.conf is left alone."`
	Releases string      `arg:"releases=None" doc:"The address that has nix-VERSION/fallback-paths.nix. By default it is the option of that name."`
	Daemon   bool        `arg:"daemon=True" doc:"Enable and start nix-daemon.socket, and restart the daemon after a change."`
}

const (
	daemonSocket  = "nix-daemon.socket"
	daemonService = "nix-daemon.service"
)

func storePresent(c *state.Context, a *presentArgs) (state.Result, error) {
	if a.Version = cmp.Or(a.Version, builtins.Version); !regexp.MustCompile(`^\d[\w.+-]*$`).MatchString(a.Version) {
		return state.Result{}, call.BadArgument("version", "version must be a release of Nix, such as %s, not %q", builtins.Version, a.Version)
	}
	conf, err := nixconf.Format(a.Settings)
	if err != nil {
		return state.Result{}, call.BadArgument("settings", "%v", err)
	}
	return withStore(c, a.Settings, func(j *job) error {
		defer j.otherwise("Nix %s is installed", a.Version)
		return j.installNix(a, conf)
	})
}

func (j *job) installNix(a *presentArgs, conf string) error {
	if err := j.store.CheckForNix(); err != nil {
		return err
	}
	p, err := j.store.Profile(j.c.Host, nixstore.StateDir+"/profiles/default")
	if err != nil {
		return err
	}
	nix := p.Current.Path
	if store.CheckPath(nix) != nil || store.Name(nix) != "nix-"+a.Version {
		if nix, err = j.findRelease(a); err != nil {
			return err
		}
	}
	units := nix + "/lib/systemd/system/"
	for _, name := range []string{daemonSocket, daemonService} { // Another installation's units stop it before anything changes.
		if _, err := j.store.Unit(j.c.Host, name, units+name); err != nil {
			return err
		}
	}
	for _, step := range []func() error{
		func() error { return j.setProfile(p, nix) },
		func() error { return j.writeConf(conf, a.Settings != nil) },
		j.makeSocketFolder,
		func() error { return j.linkUnit(daemonSocket, units+daemonSocket) },
		func() error { return j.linkUnit(daemonService, units+daemonService) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if a.Daemon && j.store.Root == "/" && files.IsDir(j.c.Host, "/run/systemd/system") {
		if err := j.runDaemon(); err != nil {
			return err
		}
	}
	if j.result.Changed() && j.result.Status == state.Succeeded {
		return j.c.ReloadGrains()
	}
	return nil
}

func (j *job) findRelease(a *presentArgs) (string, error) {
	options, err := nixsls.ParseOptions(j.c.Opts.Get("havsorm"))
	if err != nil {
		return "", err
	}
	return nixcache.Release(j.c.Host, j.c.Opts, j.store.Settings, cmp.Or(a.Releases, options.Releases), a.Version, builtins.System())
}

// writeConf shows no diff, since nix.conf can hold access tokens.
func (j *job) writeConf(text string, replace bool) error {
	path := j.store.Real(filepath.Join(nixconf.Dir(), "nix.conf"))
	info, same, err := files.Compare(j.c.Host, path, files.Text(text))
	if err != nil || same || info != nil && !replace {
		return err
	}
	attrs := files.Attrs{}
	if info == nil {
		attrs = attrs.WithMode(0o644)
	}
	changes := value.NewDict().Set("nix.conf", value.String(path))
	return j.change(state.Change{
		Comment: "Would write " + path,
		Changes: changes,
		Expect:  func(f *system.Forecast) { files.ExpectFile(f, path, files.Text(text), attrs) },
		Apply: func(w system.Writer) (state.Result, error) {
			if err := files.MakeDirs(w, filepath.Dir(path), files.Attrs{}.WithMode(0o755)); err != nil {
				return state.Result{}, err
			}
			return state.Done("Wrote %s", path).With(changes), files.Write(w, path, files.Text(text), attrs)
		},
	})
}

// makeSocketFolder makes what Nix's units have as their condition.
func (j *job) makeSocketFolder() error {
	path, attrs := j.store.Real(nixstore.StateDir+"/daemon-socket"), files.Attrs{}.WithMode(0o755)
	if files.IsDir(j.c.Host, path) {
		return nil
	}
	changes := value.NewDict().Set("daemon-socket", value.String(path))
	return j.change(state.Change{
		Comment: "Would create " + path,
		Changes: changes,
		Expect:  func(f *system.Forecast) { files.ExpectDirs(f, path, attrs) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("Created %s", path).With(changes), files.MakeDirs(w, path, attrs)
		},
	})
}

func (j *job) runDaemon() error {
	socket, err := services.Open(daemonSocket)
	if err != nil || socket.Offline {
		return err
	}
	status, err := socket.Status(j.c.Host)
	outdated := j.result.Changed()
	if err != nil || status.Running && status.Enabled && !outdated {
		return err
	}
	changes := value.NewDict().Set("daemon", value.True)
	return j.change(state.Change{
		Comment: "Would have " + daemonSocket + " listen",
		Changes: changes,
		Expect: func(f *system.Forecast) {
			socket.Expect(f, services.Status{Exists: true, Running: true, Enabled: true})
		},
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("%s is listening", daemonSocket).With(changes), restartDaemon(w, socket)
		},
	})
}

// restartDaemon also restarts a daemon that runs, which is bound to the old socket, Nix and settings.
func restartDaemon(w system.Writer, socket *services.Service) error {
	daemon, err := services.Open(daemonService)
	if err != nil {
		return err
	}
	status, err := daemon.Status(w.Host())
	if err == nil {
		err = socket.SetEnabled(w, true)
	}
	if err == nil && status.Running {
		err = daemon.Control(w, services.Stop)
	}
	if err == nil {
		err = socket.Control(w, services.Restart)
	}
	if err == nil && status.Running {
		err = daemon.Control(w, services.Start)
	}
	return err
}
