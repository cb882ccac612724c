package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"pinch/converge"
	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/extpillar"
	"pinch/internal/grains"
	"pinch/internal/mask"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render"
)

// setUp reads the configuration and the grains. The caller closes the host.
func setUp(flags *cli.Context) (*minion.Context, error) {
	options, err := optionsFrom(flags)
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(flags.String("config-dir"), options, consoleLog(options, nil))
	if err == nil {
		err = checkChoices(settings.Opts)
	}
	if err != nil {
		return nil, err
	}
	var secrets *mask.Secrets
	if value.Truth(settings.Opts.Get("mask_secrets")) {
		secrets = &mask.Secrets{}
	}
	log := consoleLog(settings.Opts, secrets)
	host := system.NewHost(flags.Context, log)
	if err := addLogFile(host, settings, secrets, flags.String("log-file")); err != nil {
		return nil, err
	}
	states := call.NewRegistry("State", stateModules())
	m := &minion.Minion{
		Config:        settings,
		Log:           log,
		Renderer:      render.New(),
		Functions:     call.NewRegistry("Function", executionModules(states)),
		States:        states,
		Secrets:       secrets,
		PillarFiles:   mountRoots(settings.Opts.Dict("pillar_roots")),
		LoadGrains:    func(c *minion.Context) (*value.Dict, error) { return grains.Load(c.Host, c.Config) },
		CompilePillar: converge.ExternalPillar(extpillar.Load).CompilePillar,
		Grains:        value.NewDict(),
	}
	host.Grain, m.Renderer.OnSecret = m.Grains.Get, secrets.Add
	served, err := mountBackends(settings)
	if err != nil {
		return nil, err
	}
	c := m.NewContext(host, served)
	if err := c.ReloadGrains(); err != nil {
		return nil, err
	}
	c.Opts.Set("grains", m.Grains)
	return c, storeID(host, settings, flags.IsSet("id"))
}

func mountBackends(settings *config.Config) (*fileserver.Server, error) {
	backends := value.Strings(settings.Opts.Get("fileserver_backend"))
	if other := slices.IndexFunc(backends, func(name string) bool { return name != "roots" }); other >= 0 {
		return nil, diag.Errorf(settings.Pos("fileserver_backend"), "pinch does not implement the fileserver backend '%s'", backends[other])
	}
	return mountRoots(settings.Opts.Dict("file_roots")), nil
}

func mountRoots(roots *value.Dict) *fileserver.Server {
	server := fileserver.New()
	for env, folders := range roots.All() {
		for _, folder := range value.Strings(folders) {
			server.Mount(value.Str(env), fileserver.Dir(folder))
		}
	}
	return server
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

func logLevel(options *value.Dict, names ...string) diag.Level {
	for _, name := range names {
		if level, err := diag.ParseLevel(strings.ToLower(options.Text(name))); err == nil {
			return level
		}
	}
	return diag.LevelWarning
}

func logLine(level diag.Level, message string) string {
	return fmt.Sprintf("[%-8s] %s\n", strings.ToUpper(level.String()), diag.Printable(message))
}

func consoleLog(options *value.Dict, secrets *mask.Secrets) *diag.Log {
	log := &diag.Log{}
	log.AddSink(logLevel(options, "log_level"), func(level diag.Level, message string) {
		_, _ = os.Stderr.WriteString(logLine(level, secrets.Text(message))) // There is nowhere left to complain.
	})
	return log
}

// addLogFile logs to a file only if a flag or an option names one.
func addLogFile(host *system.Host, settings *config.Config, secrets *mask.Secrets, path string) error {
	if path == "" && settings.Given.Text("log_file") == "" {
		return nil
	}
	path = cmp.Or(path, settings.Opts.Text("log_file"))
	if strings.Contains(path, ":/") {
		host.Log.Warnf("pinch logs only to files, so not to %s", settings.Given.Text("log_file"))
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("cannot open the log file: %w", err)
	}
	host.AtExit(file.Close)
	host.Log.AddSink(logLevel(settings.Opts, "log_level_logfile", "log_level"), func(level diag.Level, message string) {
		_, _ = file.WriteString(time.Now().Format("2006-01-02 15:04:05,000 ") + logLine(level, secrets.Text(message))) // The run matters more than its log.
	})
	return nil
}
