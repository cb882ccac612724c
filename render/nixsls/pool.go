package nixsls

import (
	"sync"

	"pinch/fileserver"
	"pinch/nix"
	"pinch/nix/eval"
)

// Pool keeps an evaluator from one render to the next, so that an imported file
// is evaluated once. Its zero value is ready, and costs nothing until it is used.
//
// A render that finds the evaluator busy gets a new one. So nothing ever waits,
// be it a parallel state or a file that renders another through "salt".
type Pool struct {
	mu   sync.Mutex
	idle *evaluator
	// generation counts the calls of Forget.
	generation int
}

type evaluator struct {
	*eval.Evaluator
	config     config
	generation int
	files      *files
	// servers has the one that served each tree last, by its store path.
	servers  map[string]*fileserver.Server
	programs map[programKey]program
}

// largestEvaluator bounds the names and sources that a long-lived process gathers.
const largestEvaluator = 256 << 20

// Forget ends a run. Only a warm evaluator outlives it.
func (p *Pool) Forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.generation++; p.idle != nil && !p.idle.config.warm {
		p.idle = nil
	}
}

func (p *Pool) take(c config, r *Request) (*evaluator, error) {
	p.mu.Lock()
	e, generation := p.idle, p.generation
	p.idle = nil
	p.mu.Unlock()
	if e != nil && e.config == c && !isClosed(e.Store) && e.Size() < largestEvaluator && e.serve(r.Tree) {
		return e, nil
	}
	store, disk, err := openStore(r)
	if err != nil {
		return nil, err
	}
	e = &evaluator{
		config: c, generation: generation, files: newFiles(disk, c.warm),
		servers: map[string]*fileserver.Server{}, programs: map[programKey]program{},
	}
	settings := eval.Settings{Files: e.files, Decode: e.files.decode, Store: store, MaxCallDepth: c.maxCallDepth, AbortOnWarn: c.abortOnWarn}
	e.Evaluator = nix.New(settings, c.searchPath)
	e.serve(r.Tree)
	return e, nil
}

// serve shows the evaluator a tree, and reports whether all that it holds is still good.
func (e *evaluator) serve(tree Tree) bool {
	e.files.mount = newMount(tree)
	e.Tree = e.files.mount.root
	last := e.servers[e.Tree]
	e.servers[e.Tree] = tree.Files
	if e.config.warm {
		return e.files.unchanged()
	}
	return last == nil || last == tree.Files
}

func (p *Pool) put(e *evaluator) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.config.warm || e.generation == p.generation {
		p.idle = e
	}
}
