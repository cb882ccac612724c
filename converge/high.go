package converge

import (
	"slices"

	"pinch/internal/minion"
	"pinch/internal/value"
)

// High is the high state: the states of some SLS files, much as written.
type High struct {
	*problems
	c       *minion.Context
	blocks  []*block
	byID    map[string]*block
	extends []*block
	// excludes holds SLS names, {sls: name} and {id: name}.
	excludes []value.Value
	// Salt shows the extends and the excludes before these blocks.
	extendsAt, excludesAt int
}

// block is everything under one ID.
type block struct {
	id, sls, env string
	includedFrom []string
	declarations []*declaration
	at           place
	// bare is the form "id: module.function", which Salt shows in another order.
	bare bool
}

// declaration is the call of one module within a block.
type declaration struct {
	module string
	items  []item
	at     place
}

// item is one entry of a declaration's list: the function's name, or arguments.
type item struct {
	arguments *value.Dict // usually one; never changed, as a YAML anchor may share it
	other     value.Value // the function's name if it is text, and else only for show_sls
	at        place
}

// key returns the name of an item's first argument, which is all that extend
// and use look at.
func (i item) key() string {
	if key := i.arguments.FirstKey(); key != nil {
		return value.Str(key)
	}
	return ""
}

func (i item) value() value.Value {
	if i.arguments != nil {
		return i.arguments
	}
	return i.other
}

func (i item) function() string {
	name, _ := i.other.(value.String)
	return string(name)
}

func argument(key string, v value.Value, at place) item {
	return item{arguments: value.NewDictSized(1).Set(key, v), at: at}
}

func (b *block) declaration(module string) *declaration {
	for _, d := range b.declarations {
		if d.module == module {
			return d
		}
	}
	return nil
}

func (d *declaration) has(key string) bool {
	return slices.ContainsFunc(d.items, func(i item) bool { return i.arguments.Has(key) })
}

// markNextFile is called before each file that the top or the command line names.
func (h *High) markNextFile() {
	if len(h.extends) == 0 {
		h.extendsAt = len(h.blocks)
	}
	if len(h.excludes) == 0 {
		h.excludesAt = len(h.blocks)
	}
}

// Exclude leaves out more SLS files or IDs.
func (h *High) Exclude(excludes []value.Value) { h.excludes = append(h.excludes, excludes...) }

// IsEmpty reports whether there is no state.
func (h *High) IsEmpty() bool { return len(h.blocks) == 0 }

// Value returns the high state as state.show_sls prints it.
func (h *High) Value() *value.Dict {
	high := value.NewDictSized(len(h.blocks))
	for i := 0; i <= len(h.blocks); i++ {
		if i == h.extendsAt && len(h.extends) > 0 {
			extends := value.NewList()
			for _, b := range h.extends {
				extends.Append(value.NewDict().Set(b.id, b.value(true)))
			}
			high.Set("__extend__", extends)
		}
		if i == h.excludesAt && len(h.excludes) > 0 {
			high.Set("__exclude__", value.NewList(h.excludes...))
		}
		if i < len(h.blocks) {
			high.Set(h.blocks[i].id, h.blocks[i].value(false))
		}
	}
	return high
}

func (b *block) value(extension bool) *value.Dict {
	body := value.NewDict()
	origin := value.NewDict().Set("__sls__", value.String(b.sls)).Set("__env__", value.String(b.env))
	for _, d := range b.declarations {
		if b.bare || extension && d.at.key != d.module {
			body.Update(origin)
		}
		items := value.NewList()
		for _, i := range d.items {
			items.Append(i.value())
		}
		body.Set(d.module, items)
	}
	body.Update(origin)
	if len(b.includedFrom) > 0 {
		body.Set("__sls_included_from__", value.StringList(b.includedFrom...))
	}
	return body
}
