package cp

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

func cache(c *minion.Context, spec source.Spec) (value.Value, error) {
	from, err := source.Get(c, spec)
	if err != nil {
		return orElse(value.False)("", err)
	}
	if path, isLocal := source.LocalPath(spec.URL); isLocal {
		return value.String(path), nil
	}
	return orElse(nil)(from.Cache(c))
}

func cacheFile(c *minion.Context, a *struct {
	sourceArgs
	Hash      string `arg:"source_hash=None" doc:"The source's hash. A cached copy that has it is not downloaded again."`
	VerifySSL bool   `arg:"verify_ssl=True" doc:"Check the server's certificate."`
	UseEtag   bool   `arg:"use_etag=False" doc:"Download again only if the server's ETag changed."`
},
) (value.Value, error) {
	return cache(a.in(c), source.Spec{URL: a.Path, Hash: a.Hash, Insecure: !a.VerifySSL, UseEtag: a.UseEtag})
}

func cacheFiles(c *minion.Context, a *struct {
	Paths []string `arg:"paths" doc:"The sources, as a list or with commas between."`
	envArgs
},
) (value.Value, error) {
	if len(a.Paths) == 1 {
		a.Paths = strings.Split(a.Paths[0], ",")
	}
	cached := value.NewList()
	for _, url := range a.Paths {
		path, err := cache(a.in(c), source.Spec{URL: url})
		if err != nil {
			return nil, err
		}
		cached.Append(path)
	}
	return cached, nil
}

type cacheDirArgs struct {
	sourceArgs
	Empty   bool                `arg:"include_empty=False" doc:"Also create and list the empty folders."`
	Include textedit.PathFilter `arg:"include_pat=None" doc:"Only these paths: globs, or regular expressions after 'E@'."`
	Exclude textedit.PathFilter `arg:"exclude_pat=None" doc:"Not these paths."`
}

func cacheDir(c *minion.Context, a *cacheDirArgs) (value.Value, error) {
	_, entries, err := listURL(a.in(c), a.Path)
	cached := value.NewList()
	for _, e := range entries {
		if err != nil || !e.IsFile() || !textedit.Selects(e.Path, &a.Include, &a.Exclude) {
			continue
		}
		var path string
		path, err = source.Served("salt://"+e.Path+"?saltenv="+e.Env, &e.File).Cache(c)
		cached.Append(value.String(path))
	}
	if err = cmp.Or(err, a.Include.Err, a.Exclude.Err); err != nil || !a.Empty {
		return cached, err
	}
	return c.Answer(func(w system.Writer) error {
		for _, e := range emptyFolders(entries) {
			folder := source.InCache(c, "files", e.Env, e.Path)
			if err := source.MakeCacheDirs(c, w, folder); err != nil {
				return err
			}
			cached.Append(value.String(folder))
		}
		return nil
	}, cached)
}

func emptyFolders(entries []*fileserver.Entry) []*fileserver.Entry {
	filled := map[string]bool{}
	for _, e := range entries {
		filled[path.Dir(e.Path)] = true
	}
	return slices.DeleteFunc(entries, func(e *fileserver.Entry) bool { return !e.IsDir() || filled[e.Path] })
}

func cacheMaster(c *minion.Context, a *envArgs) (value.Value, error) {
	return cacheDir(c, &cacheDirArgs{sourceArgs: sourceArgs{pathArgs{"salt://"}, *a}})
}

func cacheLocalFile(c *minion.Context, a *pathArgs) (value.Value, error) {
	return orElse(value.String(""))(copyTo(c, source.Spec{URL: a.Path}, "", false))
}

func cacheDest(c *minion.Context, a *struct {
	URL string `arg:"url" doc:"The source."`
	envArgs
},
) (value.Value, error) {
	if path, isLocal := source.LocalPath(a.URL); isLocal {
		return value.String(path), nil
	}
	return value.String(source.CachePath(a.in(c), a.URL)), nil
}

func isCached(c *minion.Context, a *sourceArgs) (value.Value, error) {
	if path := source.CachePath(a.in(c), a.Path); files.Exists(c.Host, path) {
		return value.String(path), nil
	}
	return value.String(""), nil
}

func listMinion(c *minion.Context, a *envArgs) (value.Value, error) {
	cached := value.NewList()
	for _, folder := range []string{source.InCache(c, "files", a.in(c).Saltenv), source.InCache(c, "localfiles")} {
		err := files.Walk(c.Host, folder, func(e files.Entry, _ int) bool {
			if e.Kind == files.Regular {
				cached.Append(value.String(e.Path))
			}
			return true
		})
		if err != nil && !files.IsAbsent(err) {
			return nil, err
		}
	}
	return cached, value.Sort(cached.Items)
}

func hashFile(c *minion.Context, a *sourceArgs) (value.Value, error) {
	from, err := source.Fetch(a.in(c), a.Path)
	if _, _, served := fileserver.ParseURL(a.Path, ""); err != nil && served {
		return orElse(value.String(""))("", err)
	}
	if err != nil {
		return orElse(value.NewDict())("", err)
	}
	algorithm := cmp.Or(c.Opts.Text("hash_type"), "sha256")
	sum, err := from.Content.Hash(algorithm)
	return value.NewDict().Set("hash_type", value.String(algorithm)).Set("hsum", value.String(sum)), err
}

func statFile(c *minion.Context, a *struct {
	sourceArgs
	Octal bool `arg:"octal=True" doc:"Return octal digits, not the number of stat(2)."`
},
) (value.Value, error) {
	from, err := source.Fetch(a.in(c), a.Path)
	switch {
	case err != nil:
		return orElse(value.None)("", err)
	case from.Mode == nil:
		return value.None, nil
	case a.Octal:
		return value.String(from.Mode.String()), nil
	}
	return value.Int(files.Regular) | value.Int(*from.Mode), nil
}
