// Package cp is the cp execution module, which copies from the fileserver and the web.
package cp

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions declares the cp functions.
func Functions() []*minion.Function {
	cached := call.Declare("cp.cache_file", "Copies a source into the cache and returns its path there, or False.", cacheFile)
	hashed := call.Declare("cp.hash_file", "Returns the hash of a source.", hashFile)
	return []*minion.Function{
		cached, cached.Alias("cp.cache_file_ssh"), hashed, hashed.Alias("cp.hash_file_ssh"),
		call.Declare("cp.cache_dest", "Returns where the cache would keep a source.", cacheDest),
		call.Declare("cp.cache_dir", "Copies a folder of the fileserver into the cache, and returns the paths.", cacheDir),
		call.Declare("cp.cache_files", "Copies several sources into the cache.", cacheFiles),
		call.Declare("cp.cache_local_file", "Copies a file of this host into the cache.", cacheLocalFile),
		call.Declare("cp.cache_master", "Copies a whole environment into the cache.", cacheMaster),
		call.Declare("cp.envs", "Lists the fileserver's environments.", envs),
		call.Declare("cp.get_dir", "Copies a folder of the fileserver into another.", getDir),
		call.Declare("cp.get_file", "Copies a file of the fileserver, and returns the copy's path, or ''.", getFile),
		call.Declare("cp.get_file_str", "Returns what a source holds, or False.", getFileStr),
		call.Declare("cp.get_template", "Renders a source into a file, and returns its path, or ''.", getTemplate),
		call.Declare("cp.get_url", "Copies any source and returns the copy's path, or False.", getURL),
		call.Declare("cp.is_cached", "Returns a source's path in the cache, or ''.", isCached),
		lister("cp.list_master", "files", (*fileserver.Entry).IsFile),
		lister("cp.list_master_dirs", "folders", (*fileserver.Entry).IsDir),
		call.Declare("cp.list_master_symlinks", "Returns the fileserver's symlinks with their targets.", listSymlinks),
		call.Declare("cp.list_minion", "Lists the files in the cache.", listMinion),
		call.Declare("cp.list_states", "Lists the SLS names of an environment.", listStates),
		call.Declare("cp.push", "Returns False for a file that is not there, and else fails: there is no master to take it.", push),
		call.Declare("cp.push_dir", "Is `cp.push`, for a folder.", push),
		call.Declare("cp.recv", "Writes texts to files, and says of each whether that worked.", receive),
		call.Declare("cp.recv_chunked", "Writes a piece of a file, or creates a folder.", receiveChunk),
		call.Declare("cp.stat_file", "Returns the mode of a source.", statFile),
	}
}

func push(c *minion.Context, a *struct {
	pathArgs
	_ call.Strays `arg:"**kwargs"`
},
) (value.Value, error) {
	if !files.Exists(c.Host, a.Path) {
		return value.False, nil
	}
	return nil, errors.New("there is no master to send " + a.Path + " to; a masterless Salt fails here too")
}

type envArgs struct {
	Saltenv string `arg:"saltenv=None" doc:"The environment."`
}

func (a *envArgs) in(c *minion.Context) *minion.Context { return source.InEnv(c, a.Saltenv) }

type pathArgs struct {
	Path string `arg:"path" doc:"The source."`
}

type sourceArgs struct {
	pathArgs
	envArgs
}

// orElse turns the absence of a source into the value by which Salt reports it.
func orElse(absent value.Value) func(string, error) (value.Value, error) {
	return func(text string, err error) (value.Value, error) {
		if _, ok := errors.AsType[*source.NotFoundError](err); ok {
			return absent, nil
		}
		return value.String(text), err
	}
}

// deliver writes content to dest, into it if it is a folder, or with no dest into the cache.
func deliver(c *minion.Context, from *source.File, dest string, makedirs bool, attrs files.Attrs) (string, error) {
	if dest == "" {
		return from.Cache(c)
	}
	if strings.HasSuffix(dest, "/") || files.IsDir(c.Host, dest) {
		name, _, _ := strings.Cut(from.URL, "?")
		dest = filepath.Join(dest, path.Base(name))
	}
	return system.Write(c.Host, func(w system.Writer) (string, error) {
		if makedirs {
			if err := files.MakeDirs(w, filepath.Dir(dest), files.Attrs{}); err != nil {
				return "", err
			}
		}
		return dest, files.Write(w, dest, from.Content, attrs)
	})
}

func copyTo(c *minion.Context, spec source.Spec, dest string, makedirs bool) (string, error) {
	from, err := source.Get(c, spec)
	if err != nil {
		return "", err
	}
	if dest != "" {
		defer from.Discard(c)
	}
	return deliver(c, from, dest, makedirs, files.Attrs{})
}

type nameArgs struct {
	Template string       `arg:"template=None" doc:"The engine that renders path and dest themselves."`
	_        call.Ignored `arg:"gzip=None"`
	Vars     *value.Dict  `arg:"**kwargs" doc:"Variables for that."`
}

type destArgs struct {
	pathArgs
	Dest string `arg:"dest" doc:"Where the copy goes."`
}

type makedirsArgs struct {
	Makedirs bool `arg:"makedirs=False" doc:"Create missing folders."`
}

func getFile(c *minion.Context, a *struct {
	destArgs
	envArgs
	makedirsArgs
	nameArgs
},
) (value.Value, error) {
	if err := a.in(c).RenderPaths(a.Template, a.Vars, &a.Path, &a.Dest); err != nil {
		return nil, err
	}
	copied, err := copyTo(a.in(c), source.Spec{URL: a.Path}, a.Dest, a.Makedirs)
	if _, noSource := errors.AsType[*source.NotFoundError](err); !noSource && errors.Is(err, fs.ErrNotExist) {
		return value.False, nil
	}
	return orElse(value.String(""))(copied, err)
}

func getURL(c *minion.Context, a *struct {
	pathArgs
	Dest *string `arg:"dest=''" doc:"Where the copy goes: by default into the cache. None returns the content."`
	envArgs
	makedirsArgs
	Hash string `arg:"source_hash=None" doc:"The source's hash."`
},
) (value.Value, error) {
	spec := source.Spec{URL: a.Path, Hash: a.Hash}
	if a.Dest == nil {
		return orElse(value.False)(source.Read(a.in(c), spec))
	}
	return orElse(value.False)(copyTo(a.in(c), spec, *a.Dest, a.Makedirs))
}

func getFileStr(c *minion.Context, a *sourceArgs) (value.Value, error) {
	return orElse(value.False)(source.Read(a.in(c), source.Spec{URL: a.Path}))
}

func getTemplate(c *minion.Context, a *struct {
	destArgs
	Template string `arg:"template='jinja'" doc:"The engine."`
	envArgs
	makedirsArgs
	Context *value.Dict `arg:"context=None" doc:"Variables for the template."`
	Vars    *value.Dict `arg:"**kwargs" doc:"More variables."`
},
) (value.Value, error) {
	c = a.in(c)
	from, err := source.Fetch(c, a.Path)
	if err == nil {
		from.Content, err = from.Render(c, a.Template, a.Vars.Update(a.Context), nil)
	}
	if err != nil {
		return orElse(value.String(""))("", err)
	}
	if a.Dest == "" {
		name, _, _ := strings.Cut(a.Path[strings.Index(a.Path, "/")+1:], "?")
		a.Dest = source.InCache(c, "extrn_files", c.Saltenv, name)
		return value.String(a.Dest), source.Store(c, a.Dest, from.Content)
	}
	return orElse(nil)(deliver(c, from, a.Dest, a.Makedirs, files.Attrs{}.WithMode(0o600)))
}

func getDir(c *minion.Context, a *struct {
	destArgs
	envArgs
	nameArgs
},
) (value.Value, error) {
	if err := a.in(c).RenderPaths(a.Template, a.Vars, &a.Path, &a.Dest); err != nil {
		return nil, err
	}
	folder, entries, err := listURL(a.in(c), a.Path)
	copies := value.NewList()
	for _, e := range entries {
		dest := a.Dest + "/" + path.Join(path.Base(folder), strings.TrimPrefix(e.Path, folder))
		switch {
		case err != nil:
		case e.IsFile():
			_, err = deliver(c, source.Served("", &e.File), dest, true, files.Attrs{})
			copies.Append(value.String(dest))
		case e.IsDir():
			_, err = system.Write(c.Host, func(w system.Writer) (bool, error) { return true, files.MakeDirs(w, dest, files.Attrs{}) })
		}
	}
	return copies, err
}
