package converge

import (
	"slices"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// site is one declaration, with its block.
type site struct {
	*block
	*declaration
}

// sites finds declarations before "names" has multiplied them.
type sites struct {
	high *High
	// byName holds IDs, SLS names and the values of "name" and "names".
	byName *index[site]
	// byArgument holds the values of all other arguments, since Salt lets any
	// of them stand for the state.
	byArgument *index[site]
}

func (s *sites) build() {
	if s.byName != nil {
		return
	}
	s.byName, s.byArgument = newIndex[site](2*len(s.high.blocks)), newIndex[site](0)
	for _, b := range s.high.blocks {
		for _, d := range b.declarations {
			here := site{b, d}
			s.byName.add(reference{"sls", b.sls}, here)
			names := []value.Value{value.String(b.id)}
			for _, i := range d.items {
				switch key, v, _ := i.arguments.Only(); key {
				case value.String("name"), value.String("names"):
					names = append(names, value.Items(v)...)
				default:
					if text, ok := v.(value.String); ok {
						s.byArgument.add(reference{d.module, string(text)}, here)
					}
				}
			}
			for _, name := range names {
				s.byName.add(reference{d.module, entryName(name)}, here)
			}
		}
	}
}

// find prefers an ID to a name, and a name to another argument.
func (s *sites) find(ref reference) []site {
	if b := s.high.byID[ref.name]; b != nil && len(b.declarations) > 0 {
		if ref.kind == "id" {
			return []site{{b, b.declarations[0]}}
		}
		if d := b.declaration(ref.kind); d != nil {
			return []site{{b, d}}
		}
	}
	s.build()
	if found := s.byName.find(ref); len(found) > 0 {
		return found
	}
	return s.byArgument.exactly(ref)
}

// applyExtends merges each extend into the state that it names.
func (h *High) applyExtends() {
	known := &sites{high: h}
	for _, extension := range h.extends {
		if len(extension.declarations) == 0 || h.excludesSLS(extension.sls) {
			continue
		}
		target := h.byID[extension.id]
		if ref := (reference{extension.declarations[0].module, extension.id}); target == nil {
			found := known.find(ref)
			if len(found) != 1 {
				h.add(dangling{extension.at.errorf("Cannot extend ID '%s': %d states have that ID or name", ref.name, len(found)).
					WithHint(known.byName.hint(ref))})
				continue
			}
			target = found[0].block
		}
		for _, more := range extension.declarations {
			if d := target.declaration(more.module); d != nil {
				d.extend(more.items)
			} else {
				h.checkFunction(extension, more, "", slices.ContainsFunc(more.items, func(i item) bool { return i.function() != "" }))
				target.declarations = append(target.declarations, more)
			}
		}
	}
	h.extends = nil
}

// extend adds to requisites, and replaces all other arguments and the function.
func (d *declaration) extend(more []item) {
	for _, incoming := range more {
		key, merged := incoming.key(), false
		for n, old := range d.items {
			switch oldKey := old.key(); {
			case oldKey != key && (key != "name" || oldKey != "names"), key == "" && (old.function() == "" || incoming.function() == ""):
				continue
			case isRequisite(key):
				joined := slices.Concat(value.Items(old.arguments.Get(key)), value.Items(incoming.arguments.Get(key)))
				d.items[n] = argument(key, value.NewList(joined...), old.at)
			default:
				d.items[n] = incoming
			}
			merged = true
		}
		if !merged {
			d.items = append(d.items, incoming)
		}
	}
}

func (h *High) excluded(kind string) []string {
	var names []string
	for _, entry := range h.excludes {
		if dict, ok := entry.(*value.Dict); ok && dict.Has(kind) {
			names = append(names, dict.Text(kind))
		} else if !ok && kind == "sls" {
			names = append(names, value.Str(entry))
		}
	}
	return names
}

func (h *High) excludesSLS(sls string) bool {
	return slices.ContainsFunc(h.excluded("sls"), func(pattern string) bool { return glob.Match(pattern, sls) })
}

// applyExcludes drops the excluded states.
func (h *High) applyExcludes() {
	if len(h.excludes) == 0 {
		return
	}
	ids := h.excluded("id")
	h.blocks = slices.DeleteFunc(h.blocks, func(b *block) bool { return slices.Contains(ids, b.id) || h.excludesSLS(b.sls) })
	h.excludes = nil
}
