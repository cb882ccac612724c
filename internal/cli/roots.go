package cli

import (
	"fmt"
	"slices"

	"pinch/fileserver"
	"pinch/fileserver/git"
	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/pyre"
	"pinch/internal/system"
	"pinch/internal/value"
)

// mountBackends gives the minion its pillar, and returns the server of the states.
func mountBackends(m *minion.Minion, host *system.Host) (server *fileserver.Server, err error) {
	settings := m.Config
	remotes := &git.Client{Context: host.Context, Log: m.Log, Opts: settings.Opts, CacheDir: settings.CacheDir, OnSecret: m.Secrets.Add}
	m.PillarFiles, m.GitPillar = fileserver.New(mountRoots(settings.Opts.Dict("pillar_roots"))), remotes.Pillar
	var backends []fileserver.Backend
	usesGit := false
	for _, name := range value.Strings(settings.Opts.Get("fileserver_backend")) {
		switch name {
		case "roots":
			backends = append(backends, mountRoots(settings.Opts.Dict("file_roots")))
		case "gitfs", "git":
			usesGit = true
			backends = append(backends, remotes.States(func(err error) error {
				// An excerpt of the line could show a password.
				return fmt.Errorf("%s: gitfs_remotes: %w", settings.Pos("gitfs_remotes"), err)
			}))
		default:
			return nil, diag.Errorf(settings.Pos("fileserver_backend"), "pinch does not implement the fileserver backend '%s'", name)
		}
	}
	if !usesGit && value.Truth(settings.Opts.Get("gitfs_remotes")) {
		m.Log.Warnf("%s: gitfs_remotes has no effect, since fileserver_backend does not list gitfs", settings.Pos("gitfs_remotes"))
	}
	if err := git.CheckOptions(settings.Given); err != nil {
		return nil, err
	}
	server = fileserver.New(backends...)
	server.Confine, server.HideLinks = !value.Truth(settings.Opts.Get("fileserver_followsymlinks")), value.Truth(settings.Opts.Get("fileserver_ignoresymlinks"))
	server.Ignore, err = ignoredPaths(settings)
	return server, err
}

func mountRoots(roots *value.Dict) *fileserver.Mounts {
	mounts := &fileserver.Mounts{}
	for env, folders := range roots.All() {
		for _, folder := range value.Strings(folders) {
			mounts.Mount(value.Str(env), fileserver.Dir(folder))
		}
	}
	return mounts
}

// ignoredPaths reads file_ignore_glob and file_ignore_regex.
func ignoredPaths(settings *config.Config) (func(path string) bool, error) {
	globs := value.Strings(settings.Opts.Get("file_ignore_glob"))
	var patterns []*pyre.Regexp
	for _, written := range value.Strings(settings.Opts.Get("file_ignore_regex")) {
		pattern, err := pyre.Compile(written, 0)
		if err != nil {
			return nil, diag.At(settings.Pos("file_ignore_regex"), err)
		}
		patterns = append(patterns, pattern)
	}
	return func(path string) bool {
		return slices.ContainsFunc(globs, func(pattern string) bool { return glob.Match(pattern, path) }) ||
			slices.ContainsFunc(patterns, func(pattern *pyre.Regexp) bool {
				found, _ := pattern.Search(path) // A path is too short to time a search out.
				return found != nil
			})
	}, nil
}
