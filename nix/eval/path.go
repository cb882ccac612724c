package eval

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"pinch/nix/store"
	"pinch/nix/syntax"
)

func (c *compiler) path(e *syntax.Path, s *scope) *node {
	ev, at, start := c.ev, c.pos(e), e.Text
	if start[0] == '~' {
		start = os.Getenv("HOME") + start[1:]
	} else if start[0] != '/' {
		start = strings.TrimSuffix(string(c.unit.Dir), "/") + "/" + start
	}
	if e.Rest == nil && !ev.leavesTree(start) {
		return constantNode(Path(path.Clean(start)))
	}
	rest := c.template(e.Rest, s)
	return &node{run: func(e *env) Value { return ev.extendPath(start, at, ev.fill(rest, e, KeepPaths)) }}
}

// extendPath is "start + rest".
func (ev *Evaluator) extendPath(start string, at Pos, rest *String) Path {
	if rest.Context != nil {
		panic(ev.errorAt(at, "a string that refers to a store path cannot be appended to a path"))
	}
	return ev.cleanPath(start+rest.Text, at)
}

func (ev *Evaluator) cleanPath(written string, at Pos) Path {
	if ev.leavesTree(written) {
		panic(ev.errorAt(at, "the path '.%s' leads outside its Salt environment", strings.TrimPrefix(written, ev.Tree)).
			WithHint("an absolute path names a file on disk"))
	}
	return Path(path.Clean(written))
}

// leavesTree reports whether a path starts in the Tree and climbs out of it.
func (ev *Evaluator) leavesTree(written string) bool {
	inside, ok := strings.CutPrefix(written, ev.Tree+"/")
	return ev.Tree != "" && ok && !fs.ValidPath(path.Clean("./"+inside))
}

// Path forces a path, or something that gives an absolute one as a string.
func (ev *Evaluator) Path(v Value) Path {
	if p, ok := ev.Force(v).(Path); ok {
		return p
	}
	text := ev.Coerce(v, KeepPaths).Text
	if !path.IsAbs(text) {
		panic(ev.Errorf("the string '%s' is not an absolute path", text))
	}
	return ev.cleanPath(text, 0)
}

func (ev *Evaluator) copyToStore(source Path) *String {
	if ev.copies[source] == nil {
		if strings.HasSuffix(string(source), ".drv") {
			panic(ev.Errorf("file names are not allowed to end in '.drv'"))
		}
		ev.copies[source] = ev.AddPath(source, path.Base(string(source)), store.Recursive, nil)
	}
	return ev.copies[source]
}

// AddPath copies a file or a folder to the store, and returns its path there.
// keep may be nil.
func (ev *Evaluator) AddPath(source Path, name string, method store.Method, keep func(string, fs.FileMode) bool) *String {
	if _, isDummy := ev.Store.(store.Dummy); isDummy { // It would refuse, after a walk that may be long.
		ev.refuseCopy(source, store.ErrDummy)
	}
	ev.Check(store.CheckName(name))
	if keep == nil {
		keep = func(string, fs.FileMode) bool { return true }
	}
	object := &store.Object{Method: method}
	if method == store.Flat {
		content := ev.ReadFile(source)
		object.Hash, object.WriteArchive = store.SHA256(content), textArchive(content)
	} else {
		object.WriteArchive = func(w io.Writer) error { return store.WriteArchive(w, ev.Files, string(source), keep) }
		var err error
		object.Hash, err = store.HashOf("sha256", object.WriteArchive)
		ev.CheckFile(source, err)
	}
	object.Path = store.ContentPath(name, method, object.Hash, nil)
	if err := ev.Store.Add(object); err != nil {
		ev.refuseCopy(source, err)
	}
	return &String{object.Path, NewContext(Need{Path: object.Path})}
}

func (ev *Evaluator) refuseCopy(source Path, cause error) {
	err := ev.Errorf("cannot copy '%s' to the Nix store: %w", source, cause)
	if errors.Is(cause, store.ErrDummy) {
		err.Hint = "builtins.readFile gives a file's content, and toString its path"
		if inside, ok := strings.CutPrefix(string(source), ev.Tree+"/"); ok && ev.Tree != "" {
			err.Hint = `builtins.readFile gives a file's content, and a state takes it as "salt://` + inside + `"`
		}
	}
	panic(err)
}

func textArchive(text string) func(io.Writer) error {
	return func(w io.Writer) error { return store.WriteTextArchive(w, text) }
}

// AddText puts a file into the store, and returns its path. The evaluation can
// read it back, whatever the store does with it.
func (ev *Evaluator) AddText(name, text string, references []string) string {
	ev.Check(store.CheckName(name))
	object := &store.Object{References: references, Method: store.Text, Hash: store.SHA256(text), WriteArchive: textArchive(text)}
	object.Path = store.ContentPath(name, store.Text, object.Hash, references)
	ev.Check(ev.Store.Add(object))
	ev.Provide(Path(object.Path), text)
	return object.Path
}
