package cli

import (
	"errors"
	"path/filepath"
	"sync"

	"github.com/urfave/cli/v2"

	"pinch/fileserver"
	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/mask"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/remote"
	"pinch/internal/sdb"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render"
)

// setUp reads the configuration and the grains. The caller closes the host.
func setUp(flags *cli.Context) (*minion.Context, error) {
	b, err := readBasis(flags)
	if err != nil {
		return nil, err
	}
	c, err := assemble(b.host, b.settings, b.secrets, b.mount)
	if err != nil {
		return nil, err
	}
	return c, storeID(b.host, b.settings, flags.IsSet("id"))
}

// basis is what the flags and the configuration files decide.
type basis struct {
	host     *system.Host
	settings *config.Config
	secrets  *mask.Secrets
	mount    mounter
}

func readBasis(flags *cli.Context) (*basis, error) {
	options, err := optionsFrom(flags)
	if err != nil {
		return nil, err
	}
	return readBasisWith(flags, config.Load, options)
}

// loader reads the configuration of a minion or of a control node.
type loader func(dir string, flags *value.Dict, log *diag.Log) (*config.Config, error)

func readBasisWith(flags *cli.Context, load loader, options *value.Dict) (*basis, error) {
	settings, err := load(flags.String("config-dir"), options, consoleLog(options, nil))
	if err == nil {
		err = checkChoices(settings.Opts)
	}
	if err != nil {
		return nil, err
	}
	secrets := newSecrets(settings)
	log := consoleLog(settings.Opts, secrets)
	host := system.NewHost(flags.Context, log)
	if err := addLogFile(host, settings, secrets, flags.String("log-file")); err != nil {
		return nil, err
	}
	mount := mountBackends
	if carried, err := openBundle(flags, settings, options, log); err != nil {
		return nil, err
	} else if carried != nil {
		mount = carried.mount
	}
	return &basis{host, settings, secrets, mount}, nil
}

func newSecrets(settings *config.Config) *mask.Secrets {
	if value.Truth(settings.Opts.Get("mask_secrets")) {
		return &mask.Secrets{}
	}
	return nil
}

// mounter gives a minion its pillar, and returns the server of its states.
type mounter func(*minion.Minion, *system.Host) (*fileserver.Server, error)

// fromControl takes the tree and the pillar from an agent's control.
func fromControl(agent *remote.Agent) mounter {
	return func(m *minion.Minion, _ *system.Host) (*fileserver.Server, error) {
		m.PillarFiles, m.CompilePillar = fileserver.New(), agent.CompilePillar
		m.GitPillar = func(value.Value, string, string) ([]fileserver.Layer, error) { return nil, nil }
		return fileserver.New(agent), nil
	}
}

// assemble makes the context of a call.
func assemble(host *system.Host, settings *config.Config, secrets *mask.Secrets, mount mounter) (*minion.Context, error) {
	c, err := newContext(host, settings, secrets, mount)
	if err != nil {
		return nil, errors.Join(err, host.Close())
	}
	return c, nil
}

func newContext(host *system.Host, settings *config.Config, secrets *mask.Secrets, mount mounter) (*minion.Context, error) {
	m := &minion.Minion{
		Config:   settings,
		Log:      host.Log,
		Renderer: render.New(),
		Secrets:  secrets,
		Grains:   value.NewDict(),
	}
	host.Grain, m.Renderer.OnSecret = m.Grains.Get, secrets.Add
	host.Limits, m.Renderer.Limits = settings.Limits, settings.Limits
	served, err := mount(m, host)
	if err != nil {
		return nil, err
	}
	c := m.NewContext(host, served)
	m.Master = sync.OnceValues(func() (*minion.Context, error) {
		if settings.IsMaster() {
			return c, nil
		}
		master, err := settings.Master(host.Log)
		if err != nil {
			return nil, err
		}
		return newContext(new(*host), master, secrets, mount)
	})
	m.Reconfigure = func(path string) (*minion.Context, error) {
		other, err := settings.With(path, host.Log)
		if err != nil {
			return nil, err
		}
		return newContext(new(*host), other, secrets, mount)
	}
	return c, start(c)
}

func start(c *minion.Context) error {
	tree := addModules(c)
	if err := c.ReloadGrains(); err != nil {
		return err
	}
	c.Opts.Set("grains", c.Grains)
	if err := resolveSDB(c); err != nil || !c.Config.IsProxy() {
		return err
	}
	return tree.Connect(c)
}

// resolveSDB replaces each "sdb://" value in the configuration by what it stands for.
func resolveSDB(c *minion.Context) (err error) {
	for name, option := range c.Config.Given.All() {
		found := false
		resolved := nested.MapLeaves(option, func(leaf value.Value) value.Value {
			actual, failure := sdb.Resolve(c, leaf)
			if found = found || !value.Equal(actual, leaf); failure != nil {
				err = diag.At(c.Config.Pos(value.Str(name)), failure)
			}
			return actual
		})
		if found && name != value.Value(value.String("grains")) {
			c.Opts.Put(name, resolved)
		}
	}
	return err
}

// storeID keeps a made-up ID only when asked, so that an image gets no identity.
func storeID(host *system.Host, settings *config.Config, fromFlag bool) error {
	path := settings.IDFile()
	if !value.Truth(settings.Given.Get("minion_id_caching")) || fromFlag || settings.Given.Has("id") || files.Exists(host, path) {
		return nil
	}
	_, err := system.Write(host, func(w system.Writer) (struct{}, error) {
		if err := files.MakeDirs(w, filepath.Dir(path), files.Attrs{}); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, files.Write(w, path, files.Text(settings.ID()), files.Attrs{})
	})
	return err
}
