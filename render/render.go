// Package render turns templates into text and data, as Salt's renderers do.
package render

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/render/filters"
	"pinch/render/jinja"
	"pinch/render/nixsls"
	"pinch/render/secret"
)

// Renderer keeps what is parsed once for a whole process. It is safe for
// concurrent use.
type Renderer struct {
	sources   sync.Map // by file name
	imports   cache[importKey, *diag.Source]
	templates cache[templateKey, *jinja.Template]
	data      cache[dataKey, value.Value]
	keys      cache[keysKey, *secret.Keys]
	nix       *nixsls.Pool
	library   func() *jinja.Library
	// importsSeen is the host's generation in which imports was filled.
	importsSeen atomic.Uint64
	// extendedSettings holds, by ID, what files under stateconf have extended.
	extendedSettings sync.Map
	// OnSecret hears each text that is decrypted, so that output can mask it.
	OnSecret func(text string)
	// Limits may be replaced before the first use.
	Limits *limit.Set
}

// New returns a renderer with nothing parsed yet.
func New() *Renderer {
	return &Renderer{nix: &nixsls.Pool{}, library: sync.OnceValue(filters.Library), OnSecret: func(string) {}, Limits: limit.Default()}
}

// Scope is the world that a template sees.
type Scope struct {
	Context context.Context
	Log     *diag.Log
	// Host is where Nix finds its eval_store.
	Host *system.Host
	// Files and Saltenv are where imports come from.
	Files   *fileserver.Server
	Saltenv string
	// InPillar says that Files serves pillar_roots.
	InPillar bool
	// Salt, Opts, Grains and Pillar are the variables of those names.
	Salt                 call.Caller
	Opts, Grains, Pillar *value.Dict
	// Capable is the variable of that name.
	Capable value.Value
	// Proxy is the variable of that name, or nil on an ordinary host.
	Proxy value.Value
	// Foreign, if set, returns a renderer of the tree's, or nil and perhaps the reason.
	Foreign func(name string) (Foreign, error)
}

func (s *Scope) context() context.Context {
	if s.Context == nil {
		return context.Background()
	}
	return s.Context
}

// Template is one thing to render.
type Template struct {
	Source *diag.Source
	// Path is where it is on the fileserver, or "". With SLS it gives tpldir,
	// slspath and their kin, and the base of relative imports.
	Path string
	// SLS is the dotted name of the SLS that this is, or "".
	SLS string
	// Vars are more variables, which win over all others. It may be nil.
	Vars *value.Dict
	// OnRead, if set, hears the name of each of Vars that the template reads.
	OnRead func(name string)
	// Skips, if set, picks the renderers to leave out of its pipeline.
	Skips func(renderer string) bool
}

// Document is rendered data that knows where its parts were written.
type Document struct {
	Value value.Value
	diag.Locator
}

// ForgetFiles makes the next use of each file read it again.
func (r *Renderer) ForgetFiles() {
	r.sources.Clear()
	r.imports.clear()
	r.nix.Forget()
}

// forgetImportsOnChange has imports looked up again once a state or a command may have rewritten them.
func (r *Renderer) forgetImportsOnChange(h *system.Host) {
	if h == nil {
		return
	}
	if now := h.Generation(); r.importsSeen.Load() != now {
		r.imports.clear()
		r.importsSeen.Store(now)
	}
}

// CheckSize refuses a file that is too large to be read whole.
func (r *Renderer) CheckSize(name string, size int64) error {
	if limit.Size(size) > r.Limits.SourceSize {
		return fmt.Errorf("%s is larger than %v (source_max_size)", name, r.Limits.SourceSize)
	}
	return nil
}

// loaded is a file's text, and what the file was like when it was read.
type loaded struct {
	source  *diag.Source
	version fileserver.Version
}

// Load reads and decodes a file, once until it changes or ForgetFiles.
func (r *Renderer) Load(file *fileserver.File) (*diag.Source, error) {
	name := file.Name()
	if found, ok := r.sources.Load(name); ok {
		if earlier := found.(*loaded); earlier.version == file.Version() {
			return earlier.source, nil
		}
	}
	if err := r.CheckSize(name, file.Info.Size()); err != nil {
		return nil, err
	}
	data, err := file.ReadAll()
	if err != nil {
		return nil, err
	}
	source, err := diag.Decode(name, data)
	if err != nil {
		return nil, err
	}
	r.sources.Store(name, &loaded{source, file.Version()})
	return source, nil
}
