// Package converge turns a Salt tree into a run: top files, pillar, the high
// state, the low state, the requisite graph, and the run itself.
package converge

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render"
)

// Ref names an SLS, or several by a glob, and says who asked for it.
type Ref struct {
	Env, SLS string

	at            place
	ignoreMissing bool
}

// place is where something was written. It becomes a position only when an
// error needs one.
type place struct {
	locator diag.Locator
	parent  *place
	key     string
	index   int // used when key is ""
}

func (p *place) child(key string) place { return place{locator: p.locator, parent: p, key: key} }
func (p *place) item(index int) place   { return place{locator: p.locator, parent: p, index: index} }

func (p place) pos() diag.Pos {
	if p.locator == nil {
		return diag.Pos{}
	}
	var steps []string
	for at := &p; at.parent != nil; at = at.parent {
		if at.key == "" {
			steps = append(steps, value.Str(value.Int(at.index)))
		} else {
			steps = append(steps, at.key)
		}
	}
	slices.Reverse(steps)
	return p.locator.Locate(steps...)
}

func (p place) errorf(format string, args ...any) *diag.Error {
	return diag.Errorf(p.pos(), format, args...)
}

// problems gathers errors, so that the user sees them all at once.
type problems struct {
	log    *diag.Log
	strict bool
	errors []error
	seen   map[string]bool
}

func newProblems(c *minion.Context) *problems {
	return &problems{log: c.Log, strict: value.Truth(c.Opts.Get("strict")), seen: map[string]bool{}}
}

// isNew drops repeats, which a loop in a template or a shared import produces.
func (p *problems) isNew(err error) bool {
	text, _, _ := strings.Cut(err.Error(), "\n")
	repeat := p.seen[text]
	p.seen[text] = true
	return !repeat
}

func (p *problems) add(err error) {
	if err != nil && p.isNew(err) {
		p.errors = append(p.errors, err)
	}
}

// warn reports something that Salt lets pass. It is an error under --strict.
func (p *problems) warn(err error) {
	if p.strict {
		p.add(err)
	} else if p.isNew(err) {
		p.log.Warnf("%v", err)
	}
}

func (p *problems) err() error { return errors.Join(p.errors...) }

// tree reads the SLS files of file_roots or of pillar_roots.
type tree struct {
	*problems
	c     *minion.Context
	files *fileserver.Server
	// pillar and grains are the variables of those names. As in Salt, they are
	// copies: changing them does not change what pillar.get returns.
	pillar, grains *value.Dict
}

func newTree(c *minion.Context, files *fileserver.Server) (*tree, error) {
	pillar, err := c.Pillar()
	return &tree{newProblems(c), c, files, pillar.DeepCopy(), c.Grains.DeepCopy()}, err
}

// err puts a backend's failure before the faults that follow from it.
func (t *tree) err() error { return cmp.Or(t.files.Err(), t.problems.err()) }

// paths are where the SLS a.b may be: a/b.sls, else a/b/init.sls.
func (r Ref) paths() []string {
	base := strings.ReplaceAll(r.SLS, ".", "/")
	return []string{base + ".sls", base + "/init.sls"}
}

// find returns the file of an SLS.
func (t *tree) find(ref Ref) (*fileserver.File, error) {
	for _, name := range ref.paths() {
		if file, err := t.files.Find(ref.Env, name); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return nil, fs.ErrNotExist
}

// notFound explains why find failed.
func (t *tree) notFound(ref Ref, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return diag.At(ref.at.pos(), err)
	}
	missing := ref.at.errorf("No matching sls found for '%s' in env '%s'", ref.SLS, ref.Env)
	var folders []string
	for _, root := range t.files.Roots(ref.Env) {
		folders = append(folders, root.Name)
	}
	if len(folders) == 0 {
		return missing.WithHint("that environment has no roots; the others are " + strings.Join(t.files.Envs(), ", "))
	}
	if bare, ok := strings.CutSuffix(ref.SLS, ".sls"); ok {
		return missing.WithHint("leave out the extension: '" + bare + "'")
	}
	if hint := diag.DidYouMean(ref.SLS, t.names(ref.Env, ".")); hint != "" {
		return missing.WithHint(hint)
	}
	return missing.WithHint("looked in " + strings.Join(folders, ", "))
}

// expand returns the SLS files that a glob matches, or else ref itself.
func (t *tree) expand(ref Ref) []Ref {
	if !glob.IsPattern(ref.SLS) {
		return []Ref{ref}
	}
	fixed := ref.SLS[:strings.IndexAny(ref.SLS, "*?[")]
	var refs []Ref
	for _, name := range glob.Filter(ref.SLS, t.names(ref.Env, path.Dir(strings.ReplaceAll(fixed, ".", "/")))) {
		match := ref
		match.SLS = name
		refs = append(refs, match)
	}
	if refs == nil {
		return []Ref{ref}
	}
	return refs
}

// names lists the SLS files under a folder, by their dotted names.
func (t *tree) names(env, folder string) []string {
	names, _ := t.files.SLSNames(env, folder) // What cannot be listed cannot be applied either.
	return names
}

// draft runs a file's templates.
func (t *tree) draft(file *fileserver.File, sls string, vars *value.Dict) (*render.Draft, error) {
	source, err := t.c.Renderer.Load(file)
	if err != nil {
		return nil, err
	}
	c := *t.c
	c.Files, c.Saltenv = t.files, file.Env
	scope, err := c.Scope()
	if err != nil {
		return nil, err
	}
	scope.Pillar, scope.Grains = t.pillar, t.grains
	template := &render.Template{Source: source, Path: file.Path, SLS: sls, Vars: vars}
	return c.Renderer.Draft(scope, template, c.Opts.Text("renderer"))
}

// renderDict returns the data of a file that must give a dict, or nothing, and the place of its root.
func (t *tree) renderDict(file *fileserver.File, sls string, vars *value.Dict) (*value.Dict, *place, error) {
	draft, err := t.draft(file, sls, vars)
	if err != nil {
		return nil, nil, err
	}
	return finishDict(draft, t.log)
}

func finishDict(draft *render.Draft, log *diag.Log) (*value.Dict, *place, error) {
	document, err := draft.Finish(log)
	if err != nil {
		return nil, nil, err
	}
	root := &place{locator: document.Locator}
	dict, ok := document.Value.(*value.Dict)
	if !ok && value.Truth(document.Value) {
		err = root.errorf("the file renders to a %s, not to a dictionary", document.Value.TypeName()).
			WithHint("each top-level line needs the form 'key:'")
	}
	return dict, root, err
}

// relativeTo resolves an include such as ".sibling" or "..cousin".
func relativeTo(file *fileserver.File, sls, include string) (string, bool) {
	rest := strings.TrimLeft(include, ".")
	levels := len(include) - len(rest)
	if levels == 0 {
		return include, true
	}
	parts := strings.Split(sls, ".")
	if strings.HasSuffix(file.Path, "/init.sls") {
		parts = append(parts, "init")
	}
	if levels > len(parts) {
		return "", false
	}
	return strings.TrimSuffix(strings.Join(append(parts[:len(parts)-levels], rest), "."), "."), true
}
