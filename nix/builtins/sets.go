package builtins

import (
	"slices"

	"pinch/nix/eval"
)

func (l *library) defineSets() {
	l.unary("attrNames", func(set value) value { return l.listOf(set, func(a eval.Attr) value { return l.Name(a.Name) }) })
	l.unary("attrValues", func(set value) value { return l.listOf(set, func(a eval.Attr) value { return a.Value }) })
	l.binary("getAttr", func(name, set value) value { return l.Require(l.Attrs(set), l.Intern(l.Text(name))) })
	l.binary("hasAttr", func(name, set value) value { return eval.Bool(l.indexOf(name, set) >= 0) })
	l.binary("unsafeGetAttrPos", l.attrPos)
	l.binary("removeAttrs", l.removeAttrs)
	l.binary("intersectAttrs", l.intersectAttrs)
	l.unary("listToAttrs", l.listToAttrs)
	l.binary("catAttrs", l.catAttrs)
	l.binary("mapAttrs", func(f, set value) value { return l.MapAttrs(f, l.Attrs(set).Items) })
	l.binary("zipAttrsWith", l.zipAttrsWith)
}

func (l *library) listOf(set value, pick func(eval.Attr) value) value {
	sorted := l.Sorted(l.Attrs(set))
	items := make([]value, len(sorted))
	for i, attr := range sorted {
		items[i] = pick(attr)
	}
	return eval.NewList(items...)
}

func (l *library) indexOf(name, set value) int {
	text, attrs := l.Text(name), l.Attrs(set) // Forcing the set may be what makes the name known.
	return attrs.Index(l.Known(text))
}

func (l *library) attrPos(name, set value) value {
	if i := l.indexOf(name, set); i >= 0 {
		return l.PosValue(l.Attrs(set).Items[i].Pos)
	}
	return eval.Null
}

func (l *library) removeAttrs(set, names value) value {
	attrs := l.Attrs(set)
	doomed := make([]int, 0, 8)
	for _, name := range l.List(names) {
		if i := l.indexOf(name, attrs); i >= 0 {
			doomed = append(doomed, i)
		}
	}
	if len(doomed) == 0 {
		return attrs
	}
	slices.Sort(doomed)
	doomed = slices.Compact(doomed)
	kept, start := eval.EmptyAttrs(len(attrs.Items)-len(doomed)), 0
	for _, i := range doomed {
		kept.Items, start = append(kept.Items, attrs.Items[start:i]...), i+1
	}
	kept.Items = append(kept.Items, attrs.Items[start:]...)
	return kept
}

func (l *library) intersectAttrs(names, values value) value {
	a, b := l.Attrs(names), l.Attrs(values)
	smaller := a.Items
	if len(b.Items) < len(smaller) {
		smaller = b.Items
	}
	both := eval.EmptyAttrs(len(smaller))
	for _, attr := range smaller {
		if i := b.Index(attr.Name); i >= 0 && a.Index(attr.Name) >= 0 {
			both.Items = append(both.Items, b.Items[i])
		}
	}
	return both
}

func (l *library) listToAttrs(list value) value {
	pairs := l.List(list)
	items := make([]eval.Attr, len(pairs))
	for i, pair := range pairs {
		items[i] = eval.Attr{Name: l.Intern(l.Text(l.Require(l.Attrs(pair), eval.SymName))), Value: l.Attrs(pair)}
	}
	set := eval.NewAttrs(items)
	for i := range set.Items { // Only the pairs that won need a value.
		attr := &set.Items[i]
		pair := attr.Value.(*eval.Attrs)
		attr.Value = l.Require(pair, eval.SymValue)
		attr.Pos = pair.Items[pair.Index(eval.SymValue)].Pos
	}
	return set
}

func (l *library) catAttrs(name, sets value) value {
	symbol := l.Intern(l.Text(name))
	var found []value
	for _, set := range l.List(sets) {
		if v := l.Attrs(set).Get(symbol); v != nil {
			found = append(found, v)
		}
	}
	return eval.NewList(found...)
}

func (l *library) zipAttrsWith(f, list value) value {
	f = l.Function(f)
	sets, total := l.List(list), 0
	for _, set := range sets {
		total += len(l.Attrs(set).Items)
	}
	all := make([]eval.Attr, 0, total)
	for _, set := range sets {
		all = append(all, l.Attrs(set).Items...)
	}
	return l.MapAttrs(f, group(all))
}
