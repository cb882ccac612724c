package extension

import (
	"pinch/internal/call"
)

// overlay is the call.Overlay of one kind.
type overlay[F call.Declared] struct {
	tree    *Tree
	kind    Kind
	declare func(name string, f *function) F
}

func (o overlay[F]) Find(name string, builtIn bool) (declared F, ok bool) {
	if f := o.tree.find(o.tree.loadingContext(), o.kind, name, builtIn); f != nil {
		return o.declare(name, f), true
	}
	return declared, false
}

func (o overlay[F]) Modules() (names []string) {
	for _, i := range o.tree.all(o.tree.loadingContext(), o.kind) {
		names = append(names, i.names...)
	}
	return names
}

func (o overlay[F]) Names(module string, builtIn bool) []string {
	return o.tree.names(o.tree.loadingContext(), o.kind, module, builtIn)
}

func (o overlay[F]) Explain(module string) string {
	return o.tree.explain(o.tree.loadingContext(), o.kind, module)
}
