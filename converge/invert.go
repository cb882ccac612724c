package converge

import (
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// inverter turns each "_in" requisite into a plain one on its target, and
// copies the arguments that "use" names. It changes nothing until it has read
// every state, so "use" does not carry through a chain.
type inverter struct {
	*High
	known     *sites
	targets   []*declaration
	additions map[*declaration]*declaration
}

// InvertRequisites resolves "use" and the "_in" forms, except listen_in.
func (h *High) InvertRequisites(disabled []string) {
	v := inverter{High: h, known: &sites{high: h}, additions: map[*declaration]*declaration{}}
	for _, b := range h.blocks {
		for _, d := range b.declarations {
			for _, i := range d.items {
				if key := i.key(); isInverted(key) && !slices.Contains(disabled, key) {
					v.resolve(site{b, d}, key, i)
				}
			}
		}
	}
	for _, target := range v.targets {
		target.extend(v.additions[target].items)
	}
}

func isInverted(key string) bool {
	switch key {
	case "require_in", "watch_in", "onfail_in", "onchanges_in", "prereq_in", "use", "use_in":
		return true
	}
	return false
}

func (v *inverter) resolve(from site, key string, written item) {
	if strings.HasPrefix(key, "use") && written.arguments.Dict(key) != nil {
		v.warn(written.at.errorf("%s needs a list; written like this, it copies nothing", key).WithHint("start each entry with '- '"))
		return
	}
	for n, entry := range requisiteEntries(written.arguments.Get(key)) {
		at := func() place { return new(new(written.at).child(key)).item(n) }
		ref, err := parseReference(entry)
		if err != nil {
			v.add(at().errorf("%s in ID '%s': %w", key, from.id, err))
			continue
		}
		found := v.known.find(ref)
		if len(found) == 0 {
			missing := at().errorf("%s in ID '%s' names '%s', and there is no such state", key, from.id, ref).
				WithHint(v.known.byName.hint(ref))
			if ref.kind == "id" || ref.kind == "sls" || strings.HasPrefix(key, "use") {
				v.warn(missing) // Salt skips these in silence.
			} else {
				v.add(missing)
			}
		}
		for _, target := range found {
			switch {
			case key == "use":
				v.copyArguments(target.declaration, from.declaration)
			case key == "use_in":
				v.copyArguments(from.declaration, target.declaration)
			case target != from || !glob.IsPattern(ref.name):
				v.addRequisite(target.declaration, strings.TrimSuffix(key, "_in"), from, written.at)
			}
		}
	}
}

// requisiteEntries also takes "module: name" pairs with no list round them.
func requisiteEntries(written value.Value) []value.Value {
	pairs, ok := written.(*value.Dict)
	if !ok {
		return value.Items(written)
	}
	var entries []value.Value
	for module, name := range pairs.All() {
		entries = append(entries, value.NewDict().Put(module, name))
	}
	return entries
}

func (v *inverter) additionsTo(target *declaration) *declaration {
	if v.additions[target] == nil {
		v.additions[target] = &declaration{}
		v.targets = append(v.targets, target)
	}
	return v.additions[target]
}

func (v *inverter) addRequisite(target *declaration, kind string, from site, at place) {
	entry := value.NewDictSized(1).Set(from.module, value.String(from.id))
	added := v.additionsTo(target)
	for _, i := range added.items {
		if list, ok := i.arguments.Get(kind).(*value.List); ok {
			list.Append(entry)
			return
		}
	}
	added.items = append(added.items, argument(kind, value.NewList(entry), at))
}

func (v *inverter) copyArguments(from, to *declaration) {
	own := []string{"name", "names", "require", "watch", "prereq", "onfail", "onfail_stop", "onchanges"}
	for _, i := range from.items {
		if key := i.key(); i.arguments.Len() == 1 && !isInverted(key) && !slices.Contains(own, key) && !to.has(key) {
			added := v.additionsTo(to)
			added.items = append(added.items, i)
		}
	}
}
