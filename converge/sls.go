// Package converge turns a Salt tree into a run: top files, pillar, the high
// state, the low state, the requisite graph, and the run itself.
package converge

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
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
	return finishDict(draft, t.warnings())
}

func finishDict(draft *render.Draft, log *diag.Log) (*value.Dict, *place, error) {
	rendered, err := draft.Finish(log)
	if err != nil {
		return nil, nil, err
	}
	root := rootOf(rendered.Locator)
	dict, ok := rendered.Value.(*value.Dict)
	if !ok && value.Truth(rendered.Value) {
		err = root.errorf("the file renders to a %s, not to a dictionary", rendered.Value.TypeName()).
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
