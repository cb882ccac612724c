package extpillar

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/render"
)

type fileTreeArgs struct {
	Root        string       `arg:"root_dir" doc:"The folder that holds hosts/ID and nodegroups/NAME. A relative one lies in the pillar roots of pillarenv."`
	FollowLinks bool         `arg:"follow_dir_links=False" doc:"Enter symlinks to folders."`
	KeepNewline value.Value  `arg:"keep_newline=False" doc:"Keep each file's last newline: True, or globs of paths."`
	Template    bool         `arg:"template=False" doc:"Render each file."`
	Pipeline    string       `arg:"render_default=None" doc:"The renderers for that, unless a '#!' line names them."`
	_           call.Ignored `arg:"debug=False"`
	Barred      []string     `arg:"renderer_blacklist=None" doc:"Renderers to skip."`
	Allowed     []string     `arg:"renderer_whitelist=None" doc:"Skip all renderers but these."`
}

// fileTree makes a key of each folder and file, with the file's content as its value.
func fileTree(c *minion.Context, a *fileTreeArgs) (*value.Dict, error) {
	roots, err := a.roots(c)
	if err != nil {
		return nil, err
	}
	host, err := c.Target()
	var folders []string
	for _, group := range value.Strings(value.Tuple(host.Nodegroups.Keys())) {
		member, malformed := host.Match("nodegroup", group, "")
		if err = errors.Join(err, malformed); member {
			folders = append(folders, path.Join("nodegroups", group))
		}
	}
	pillar := value.NewDict()
	for _, root := range roots {
		for _, folder := range append(folders, path.Join("hosts", host.ID)) {
			err = errors.Join(err, a.read(c, root.Sub(folder), pillar))
		}
	}
	return pillar, err
}

func (a *fileTreeArgs) roots(c *minion.Context) (roots []fileserver.Root, err error) {
	if filepath.IsAbs(a.Root) {
		root, err := c.PillarFolder(a.Root)
		return []fileserver.Root{root}, err
	}
	for _, root := range c.PillarFiles.Roots(c.Opts.Text("pillarenv")) {
		if !root.OnDisk && !filepath.IsLocal(a.Root) {
			return nil, fmt.Errorf("%s leads outside the bundle's pillar; write an absolute path", a.Root)
		}
		roots = append(roots, root.Sub(a.Root))
	}
	return roots, nil
}

func (a *fileTreeArgs) read(c *minion.Context, folder fileserver.Root, pillar *value.Dict) error {
	tree := fileserver.Of("", folder)
	entries, err := tree.List("", ".", a.FollowLinks)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		var content value.Value = value.NewDict()
		if entry.IsFile() {
			if content, err = a.content(c, &entry.File); err != nil {
				return err
			}
		} else if !entry.IsDir() {
			continue
		}
		nested.Update(pillar, nested.Wrap(strings.Split(entry.Path, "/"), content).(*value.Dict), false)
	}
	return nil
}

func (a *fileTreeArgs) content(c *minion.Context, file *fileserver.File) (value.Value, error) {
	data, err := file.ReadAll()
	text := string(data)
	keeps := func(pattern string) bool {
		return glob.Match(pattern, file.Path) || glob.Match(pattern, "./"+file.Path)
	}
	if a.KeepNewline != value.Value(value.True) && !slices.ContainsFunc(value.Strings(a.KeepNewline), keeps) {
		if line, ended := strings.CutSuffix(text, "\r\n"); ended && utf8.ValidString(text) {
			text = line
		} else {
			text = strings.TrimSuffix(text, "\n")
		}
	}
	switch {
	case err != nil || !utf8.ValidString(text):
		return value.Bytes(text), err
	case !a.Template:
		return value.String(text), nil
	}
	source, err := diag.Decode(file.Name(), []byte(text))
	if err != nil {
		return nil, err
	}
	document, err := c.RenderData(a.Pipeline, &render.Template{Source: source, Skips: a.skips})
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}

func (a *fileTreeArgs) skips(renderer string) bool {
	return slices.Contains(a.Barred, renderer) || len(a.Allowed) > 0 && !slices.Contains(a.Allowed, renderer)
}
