package cli

import (
	"slices"

	"pinch/fileserver"
	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

func mountBackends(settings *config.Config) (server *fileserver.Server, err error) {
	backends := value.Strings(settings.Opts.Get("fileserver_backend"))
	if other := slices.IndexFunc(backends, func(name string) bool { return name != "roots" }); other >= 0 {
		return nil, diag.Errorf(settings.Pos("fileserver_backend"), "pinch does not implement the fileserver backend '%s'", backends[other])
	}
	server = fileserver.New(mountRoots(settings.Opts.Dict("file_roots")))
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
