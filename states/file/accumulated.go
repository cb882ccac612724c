package file

import (
	"slices"
	"sync"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// accumulators holds what file.accumulated gathered: for each run and file, a
// list of texts under each accumulator's name.
type accumulators struct {
	mu    sync.Mutex
	files map[accumulatorKey]*value.Dict
}

// accumulatorKey knows a run by its first state.
type accumulatorKey struct {
	run  *state.Chunk
	file string
}

// runAccumulators is the part of the accumulators that belongs to one run.
type runAccumulators struct {
	*accumulators
	run *state.Chunk
}

func accumulatorsOf(c *state.Context) runAccumulators {
	all := system.Shared(c.Host, func() *accumulators { return &accumulators{files: map[accumulatorKey]*value.Dict{}} })
	if len(c.Chunks) == 0 {
		return runAccumulators{all, nil}
	}
	return runAccumulators{all, c.Chunks[0]}
}

// of returns a copy of a file's accumulators, or nil.
func (r runAccumulators) of(file string) *value.Dict {
	r.mu.Lock()
	defer r.mu.Unlock()
	if gathered := r.files[accumulatorKey{r.run, file}]; gathered != nil {
		return gathered.DeepCopy()
	}
	return nil
}

// add reports whether any of the texts was new.
func (r runAccumulators) add(file, name string, texts []value.Value) (grew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := accumulatorKey{r.run, file}
	if r.files[key] == nil {
		r.files[key] = value.NewDict()
	}
	list, ok := r.files[key].Get(name).(*value.List)
	if !ok {
		list = value.NewList()
		r.files[key].Set(name, list)
	}
	for _, text := range texts {
		if value.IndexOf(list.Items, text) < 0 {
			list.Append(text)
			grew = true
		}
	}
	return grew
}

type accumulatedArgs struct {
	Name     string      `arg:"name" doc:"The accumulator's name."`
	Filename string      `arg:"filename" doc:"The file whose template or block gets the text."`
	Text     value.Value `arg:"text" doc:"A text, or a list of them."`
	_        call.Strays `arg:"**kwargs"`
}

func accumulated(c *state.Context, a *accumulatedArgs) (state.Result, error) {
	if value.IsNone(a.Text) {
		return state.Fail("No text supplied for accumulator"), nil
	}
	feeds := func(other *state.Chunk) bool {
		return other.Module == "file" && slices.ContainsFunc(other.Needs, func(n state.Need) bool { return n.Chunk == c.Chunk })
	}
	if !c.Chunk.Args.Has("require_in") && !c.Chunk.Args.Has("watch_in") && !slices.ContainsFunc(c.Chunks, feeds) {
		return state.Fail("Orphaned accumulator %s in %s:%s", a.Name, c.Chunk.SLS, c.Chunk.ID), nil
	}
	if accumulatorsOf(c).add(a.Filename, a.Name, value.Items(a.Text)) {
		return state.Done("Accumulator %s for file %s was charged by text", a.Name, a.Filename), nil
	}
	return state.Result{}, nil
}

// accumulatedFor returns the texts for a block: those of the accumulators that
// the state needs, or all of the file's if it needs none.
func accumulatedFor(c *state.Context, file string) []string {
	var needed, all []string
	for name, texts := range accumulatorsOf(c).of(file).All() {
		all = append(all, value.Strings(texts)...)
		if slices.ContainsFunc(c.Chunk.Needs, func(n state.Need) bool {
			return n.Chunk.FullFunction() == "file.accumulated" && n.Chunk.Name == value.Str(name)
		}) {
			needed = append(needed, value.Strings(texts)...)
		}
	}
	if needed != nil {
		return needed
	}
	return all
}
