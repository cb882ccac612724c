package cp

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

func listURL(c *minion.Context, url string) (folder string, entries []*fileserver.Entry, err error) {
	folder, env, ok := fileserver.ParseURL(url, c.Saltenv)
	if !ok {
		return "", nil, fmt.Errorf("%s is not a salt:// URL", url)
	}
	entries, err = c.Files.List(env, folder, true)
	return path.Clean("/" + folder)[1:], entries, err
}

type listArgs struct {
	envArgs
	Prefix string `arg:"prefix=''" doc:"Only paths that start with this."`
}

func (a *listArgs) list(c *minion.Context) ([]*fileserver.Entry, error) {
	prefix := strings.Trim(a.Prefix, "/")
	entries, err := c.Files.List(a.in(c).Saltenv, path.Dir(prefix), true)
	return slices.DeleteFunc(entries, func(e *fileserver.Entry) bool { return !strings.HasPrefix(e.Path, prefix) }), err
}

func lister(name, what string, wanted func(*fileserver.Entry) bool) *minion.Function {
	return call.Declare(name, "Lists the fileserver's "+what+".", func(c *minion.Context, a *listArgs) (value.Value, error) {
		entries, err := a.list(c)
		paths := value.NewList()
		for _, e := range entries {
			if wanted(e) {
				paths.Append(value.String(e.Path))
			}
		}
		return paths, err
	})
}

func listSymlinks(c *minion.Context, a *listArgs) (value.Value, error) {
	entries, err := a.list(c)
	links := value.NewDict()
	for _, e := range entries {
		if e.Target != "" {
			links.Set(e.Path, value.String(e.Target))
		}
	}
	return links, err
}

func listStates(c *minion.Context, a *envArgs) (value.Value, error) {
	entries, err := (&listArgs{envArgs: *a}).list(c)
	var names []string
	for _, e := range entries {
		if name, isSLS := strings.CutSuffix(e.Path, ".sls"); isSLS && e.IsFile() {
			names = append(names, strings.ReplaceAll(strings.TrimSuffix(name, "/init"), "/", "."))
		}
	}
	slices.Sort(names)
	return value.StringList(slices.Compact(names)...), err
}

func envs(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	return value.StringList(slices.Sorted(slices.Values(c.Files.Envs()))...), nil
}
