package remote

import (
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"pinch/fileserver"
	"pinch/internal/value"
)

// remembered asks each question once.
func (a *Agent) remembered(kind string, fields ...value.Value) (value.Value, error) {
	get, _ := a.known.LoadOrStore(kind+value.Repr(value.Tuple(fields)), sync.OnceValues(func() (value.Value, error) {
		return a.ask(nil, kind, fields...)
	}))
	return get.(func() (value.Value, error))()
}

// Envs names the control's environments.
func (a *Agent) Envs() ([]string, error) {
	envs, err := a.remembered("envs")
	return value.Strings(envs), err
}

// Roots returns the control's roots of an environment.
func (a *Agent) Roots(env string) (roots []fileserver.Root, err error) {
	described, err := a.remembered("roots", value.String(env))
	for i, entry := range value.Items(described) {
		fields := asMessage(entry)
		root := fileserver.Root{Name: fields.text(0), FS: fileserver.NewFS(tree{a, value.String(env), value.Int(i)})}
		if len(fields) > 1 {
			root.Revision = &fileserver.Revision{Remote: fields.text(1), Ref: fields.text(2), Commit: fields.text(3), Signer: fields.text(4)}
		}
		roots = append(roots, root)
	}
	return roots, err
}

// tree is one of the control's roots, by its environment and its number there.
type tree struct {
	*Agent
	env, number value.Value
}

func nodeOf(name string, fields message) *fileserver.Node {
	return &fileserver.Node{Base: path.Base(name), Bits: fs.FileMode(fields.number(1)), Length: fields.number(2), Target: fields.text(3), Place: fields.text(4)}
}

func (t tree) lookup(name string, follow bool) (message, error) {
	described, err := t.remembered("lookup", t.env, t.number, value.String(name), value.Bool(follow))
	return asMessage(described), err
}

func (t tree) Lookup(name string, follow bool) (*fileserver.Node, error) {
	fields, err := t.lookup(name, follow)
	return nodeOf(name, fields), err
}

func (t tree) Children(folder string) (nodes []*fileserver.Node, err error) {
	described, err := t.remembered("children", t.env, t.number, value.String(folder))
	for _, entry := range value.Items(described) {
		nodes = append(nodes, nodeOf(asMessage(entry).text(0), asMessage(entry)))
	}
	return nodes, err
}

func (t tree) Content(name string) (io.ReadCloser, error) {
	fields, err := t.lookup(name, true)
	if whole, isSmall := fields.at(5).(value.Bytes); isSmall || err != nil {
		return io.NopCloser(strings.NewReader(string(whole))), err
	}
	return io.NopCloser(&chunks{tree: t, name: name}), nil
}

// chunks reads a large file a part at a time.
type chunks struct {
	tree
	name   string
	offset int
	ready  value.Bytes
}

func (c *chunks) Read(buffer []byte) (int, error) {
	if c.ready == "" {
		next, err := c.ask(nil, "read", c.env, c.number, value.String(c.name), value.Int(c.offset))
		if err != nil {
			return 0, err
		}
		if c.ready, _ = next.(value.Bytes); c.ready == "" {
			return 0, io.EOF
		}
		c.offset += len(c.ready)
	}
	n := copy(buffer, c.ready)
	c.ready = c.ready[n:]
	return n, nil
}
