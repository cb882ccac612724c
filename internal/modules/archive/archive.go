// Package archive is the archive execution module.
package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/archives"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Functions declares the archive functions.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("archive.cmd_unzip", "Runs `unzip`, and returns its output.", cmdUnzip),
		call.Declare("archive.cmd_zip", "Runs `zip`, and returns its output.", cmdZip),
		call.Declare("archive.gunzip", "Runs `gunzip` on a file.", gunzip),
		call.Declare("archive.gzip", "Runs `gzip` on a file.", gzip),
		call.Declare("archive.is_encrypted", "Says whether a zip archive needs a password.", isEncrypted),
		call.Declare("archive.list", "Lists a tar or zip archive.", list),
		call.Declare("archive.rar", "Runs `rar`, and returns its output.", rar),
		call.Declare("archive.tar", "Runs `tar`, and returns its output.", tar),
		call.Declare("archive.unrar", "Runs `unrar`, and returns its output.", unrar),
		call.Declare("archive.unzip", "Extracts a zip archive, and returns the names in it.", unzip),
		call.Declare("archive.zip", "Creates a zip archive, and returns the names in it.", createZip),
	}
}

type nameArgs struct {
	Name string `arg:"name" doc:"The archive: a URL or a path."`
}

type cleanArgs struct {
	Clean bool `arg:"clean=False" doc:"Remove a download from the cache afterwards."`
}

type fetchArgs struct {
	Saltenv string `arg:"saltenv=None" doc:"The environment."`
	Hash    string `arg:"source_hash=None" doc:"The archive's hash."`
	UseEtag bool   `arg:"use_etag=False" doc:"Download again only if the server's ETag changed."`
}

func (a *fetchArgs) with(c *minion.Context, url string, clean bool, use func(files.Content) (value.Value, error)) (value.Value, error) {
	from, err := source.Get(source.InEnv(c, a.Saltenv), source.Spec{URL: url, Hash: a.Hash, UseEtag: a.UseEtag})
	if err != nil {
		return nil, err
	}
	if clean {
		defer from.Discard(c)
	}
	return use(from.Content)
}

func isEncrypted(c *minion.Context, a *struct {
	nameArgs
	cleanArgs
	fetchArgs
},
) (value.Value, error) {
	return a.with(c, a.Name, a.Clean, func(content files.Content) (value.Value, error) {
		encrypted, err := (&archives.Archive{Content: content, Format: archives.Zip}).NeedsPassword(c.Host)
		return value.Bool(encrypted), err
	})
}

func list(c *minion.Context, a *struct {
	nameArgs
	Format string       `arg:"archive_format=None" doc:"tar or zip, if the name does not tell."`
	_      call.Ignored `arg:"options=None"`
	Strip  int          `arg:"strip_components=None" doc:"Drop this many leading folders of each name."`
	cleanArgs
	Verbose bool `arg:"verbose=False" doc:"Sort the names into files, dirs and links, and those at the top."`
	fetchArgs
},
) (value.Value, error) {
	return a.with(c, a.Name, a.Clean, func(content files.Content) (value.Value, error) {
		name, _, _ := strings.Cut(a.Name, "?")
		archive := &archives.Archive{Content: content, Format: cmp.Or(a.Format, archives.Format(name)), Options: archives.Options{Strip: max(a.Strip, 0)}}
		members, err := archive.List(c.Host)
		if err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", name, err)
		}
		groups := group(members, a.Strip > 0)
		if !a.Verbose {
			return sorted(slices.Concat(groups["dirs"], groups["files"], groups["links"])), nil
		}
		listing := value.NewDict()
		for _, key := range []string{"dirs", "files", "links", "top_level_dirs", "top_level_files", "top_level_links"} {
			listing.Set(key, sorted(groups[key]))
		}
		return listing, nil
	})
}

func sorted(names []string) value.Value {
	return value.StringList(slices.Compact(slices.Sorted(slices.Values(names)))...)
}

func group(members []*archives.Member, stripped bool) map[string][]string {
	groups := map[string][]string{}
	for _, m := range members {
		name, key := strings.TrimRight(m.Name, "/"), "files"
		if stripped {
			name = m.Path
		}
		switch m.Kind {
		case files.Folder:
			name, key = name+"/", "dirs"
		case files.Link:
			key = "links"
		default:
		}
		groups[key] = append(groups[key], name)
		if top, _, nested := strings.Cut(name, "/"); nested {
			name, key = top+"/", "dirs"
		}
		groups["top_level_"+key] = append(groups["top_level_"+key], name)
	}
	return groups
}

type unzipArgs struct {
	Zip      string          `arg:"zip_file" doc:"The archive's path."`
	Dest     string          `arg:"dest" doc:"The folder to extract into."`
	Excludes shell.CommaList `arg:"excludes=None" doc:"Names to leave out."`
	Options  string          `arg:"options=None" doc:"Options for the unzip program."`
	runArgs
	trimArgs
	Password string `arg:"password=None" doc:"The password."`
}

type trimArgs struct {
	Trim value.Value `arg:"trim_output=False" doc:"Return at most this many lines; True is 100."`
}

func (a *trimArgs) trimmed(lines []string, err error) (value.Value, error) {
	limit, _ := value.AsInt(a.Trim)
	if a.Trim == value.True {
		limit = 100
	}
	if limit > 0 && int64(len(lines)) > limit {
		lines = append(lines[:limit], fmt.Sprintf("List trimmed after %d files.", limit))
	}
	return value.StringList(lines...), err
}

func unzip(c *minion.Context, a *struct {
	unzipArgs
	ExtractPerms bool `arg:"extract_perms=True" doc:"Use the modes that the archive holds."`
},
) (value.Value, error) {
	if err := c.RenderPaths(a.Template, nil, &a.Zip, &a.Dest); err != nil {
		return nil, err
	}
	from, err := source.Fetch(c, a.Zip)
	if err != nil {
		return nil, err
	}
	archive := &archives.Archive{
		Content: from.Content, Format: archives.Zip, Password: a.Password, Options: archives.Options{Skip: a.Excludes, NoModes: !a.ExtractPerms},
	}
	members, err := archive.List(c.Host)
	if err == nil {
		err = archive.Check(c.Host, members, a.Dest)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot extract %s: %w", a.Zip, err)
	}
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		extraction := &archives.Extraction{Archive: archive, Target: a.Dest}
		return a.trimmed(names, process.AsUser(w.Host(), a.Runas, func() error { return extraction.Run(w) }))
	})
}

func createZip(c *minion.Context, a *struct {
	Zip string `arg:"zip_file" doc:"The archive's path."`
	packArgs
	_ call.Ignored `arg:"zip64=False"`
},
) (value.Value, error) {
	if err := a.renderAll(c, &a.Zip); err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		names, err := archives.CreateZip(w, a.Zip, cmp.Or(a.Cwd, "/"), a.Runas, expand(c, a.Sources))
		return value.StringList(names...), err
	})
}
