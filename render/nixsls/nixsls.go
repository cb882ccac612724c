// Package nixsls renders Nix to Salt's data. It gives the evaluator the
// fileserver, the variables of a template and the execution functions.
package nixsls

import (
	"context"
	"path"
	"strings"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/nix/eval"
)

// Variables are what a function at the top of a file can ask for.
type Variables interface {
	Variables() []string
	Variable(name string) value.Value
}

// Tree is an environment of a fileserver.
type Tree struct {
	Files    *fileserver.Server
	Saltenv  string
	IsPillar bool
}

// Request is one thing to render.
type Request struct {
	Context context.Context
	Log     *diag.Log
	// Host and Opts, the whole configuration, serve an eval_store on disk.
	Host *system.Host
	Opts *value.Dict
	// Options are those under "havsorm" in the configuration.
	Options value.Value
	// Source is the text, and Path where it is in the Tree, if anywhere.
	Source *diag.Source
	Tree   Tree
	Path   string
	// File is an absolute path on disk to render, in place of Source.
	File      string
	Variables Variables
	// Salt serves the variable of that name.
	Salt call.Caller
	// JoinList reads a list of sets as one dictionary, in that order.
	JoinList bool
}

// Render returns the data, and where its parts were written.
func (p *Pool) Render(r *Request) (value.Value, diag.Locator, error) {
	config, err := readOptions(r.Options)
	if err != nil {
		return nil, nil, err
	}
	e, err := p.take(config, r)
	if err != nil {
		return nil, nil, err
	}
	defer p.put(e)
	e.Log = r.Log
	job := &job{Request: r, ev: e.Evaluator, exporter: newExporter(e.Evaluator, "the result")}
	var data value.Value
	var root place
	err = e.Run(r.Context, func() {
		program := e.programFor(r)
		job.start = e.Locate(program.unit.Start)
		e.Enter(program.unit.Start)
		result := job.apply(program.run())
		if list, ok := result.(*eval.List); ok && r.JoinList {
			data, root = job.exporter.join(list)
		} else {
			data, root = job.exporter.export(result, 0)
		}
		root.pos = job.start
	})
	if err != nil {
		return nil, nil, job.explain(err)
	}
	return data, &root, nil
}

type program struct {
	unit *eval.Unit
	run  func() eval.Value
}

type programKey struct {
	name, text string
	dir        eval.Path
}

// programFor compiles a source once, so that a warm evaluator does not grow with each render.
func (e *evaluator) programFor(r *Request) program {
	if r.File != "" {
		return e.compileOnce(e.Load(e.SourceFile(eval.Path(r.File))))
	}
	dir := path.Join(e.Tree, path.Dir(path.Clean("/"+r.Path)))
	return e.compileOnce(&eval.Unit{Source: withUnixLineEnds(r.Source), Dir: eval.Path(dir)})
}

func (e *evaluator) compileOnce(unit *eval.Unit) program {
	key := programKey{unit.Source.Name, unit.Source.Text, unit.Dir}
	if _, known := e.programs[key]; !known {
		e.programs[key] = program{unit, e.Compile(unit)}
	}
	return e.programs[key]
}

// withUnixLineEnds keeps an editor's line ends out of indented strings, where Nix would leave them.
func withUnixLineEnds(source *diag.Source) *diag.Source {
	if source.Origins != nil || !strings.Contains(source.Text, "\r") {
		return source
	}
	return &diag.Source{Name: source.Name, Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text)}
}
