package render

import (
	"context"
	"path"
	"strings"

	"pinch/fileserver"
	"pinch/internal/value"
	"pinch/render/jinja"
)

// Upcoming is a Jinja template that is likely to be rendered soon: the first of Paths that exists.
type Upcoming struct {
	Env   string
	Paths []string
}

// largestAhead keeps a file that may never be rendered from costing much.
const largestAhead = 1 << 20

// ParseAhead parses templates, and those that they import, on another core until
// stop is called. It only fills caches, which a render checks against the file,
// and leaves each fault for the render to report.
func (r *Renderer) ParseAhead(files *fileserver.Server, opts *value.Dict, areSLS bool, templates []Upcoming) (stop func()) {
	host := &templateHost{scope: &Scope{Opts: opts}}
	if len(templates) < 2 || host.configure(areSLS) != nil {
		return func() {}
	}
	onDisk := map[string]*fileserver.Server{}
	for _, t := range templates {
		if onDisk[t.Env] == nil {
			onDisk[t.Env] = files.OnDisk(t.Env)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer func() { _ = recover() }() // The render meets the same bug, where it is reported.
		p := preparser{r, host.syntax, map[string]bool{}}
		for i := 0; i < len(templates) && ctx.Err() == nil; i++ {
			p.parseFirst(onDisk[templates[i].Env], templates[i].Env, templates[i].Paths...)
		}
	}()
	return cancel
}

type preparser struct {
	*Renderer
	syntax jinja.Syntax
	seen   map[string]bool
}

func (p preparser) parseFirst(files *fileserver.Server, env string, paths ...string) {
	for _, name := range paths {
		if p.seen[env+":"+name] {
			return
		}
		file, err := files.Find(env, name)
		if err != nil {
			continue
		}
		if p.seen[env+":"+name] = true; file.Info.Size() > largestAhead {
			return
		}
		// A first line such as "#!py" or "#jinja2:" changes how the file is read.
		source, err := p.Load(file)
		if err != nil || strings.HasPrefix(source.Text, "#!") || strings.HasPrefix(source.Text, "#jinja2:") {
			return
		}
		if template, err := p.parse(source, p.syntax); err == nil {
			tplroot, _, _ := strings.Cut(name, "/") // Formulas set it so, by convention.
			for _, imported := range template.LikelyImports(map[string]string{"tpldir": path.Dir(name), "tplroot": tplroot}) {
				p.parseFirst(files, env, imported)
			}
		}
		return
	}
}
