package builtins

import (
	"slices"
	"sort"

	"pinch/nix/eval"
)

func (l *library) defineLists() {
	l.unary("length", func(list value) value { return eval.Int(len(l.List(list))) })
	l.unary("head", func(list value) value { return l.nonEmpty("head", list)[0] })
	l.unary("tail", func(list value) value { return eval.NewList(l.nonEmpty("tail", list)[1:]...) })
	l.binary("elemAt", l.elemAt)
	l.binary("elem", l.elem)
	l.binary("map", l.mapList)
	l.binary("genList", l.genList)
	l.binary("filter", l.filter)
	l.binary("partition", l.partition)
	l.binary("any", func(test, list value) value { return eval.Bool(l.anyIs(true, test, list)) })
	l.binary("all", func(test, list value) value { return eval.Bool(!l.anyIs(false, test, list)) })
	l.unary("concatLists", func(lists value) value { return l.concat(l.List(lists)) })
	l.binary("concatMap", l.concatMap)
	l.ternary("foldl'", l.foldl)
	l.binary("sort", l.sort)
	l.binary("groupBy", l.groupBy)
	l.unary("genericClosure", l.genericClosure)
}

func (l *library) nonEmpty(builtin string, list value) []value {
	items := l.List(list)
	if len(items) == 0 {
		panic(l.Errorf("'builtins.%s' called on an empty list", builtin))
	}
	return items
}

func (l *library) elemAt(list, index value) value {
	i, items := l.Int(index), l.List(list)
	if i < 0 || i >= int64(len(items)) {
		panic(l.Errorf("'builtins.elemAt' called with index %d on a list of size %d", i, len(items)))
	}
	return items[i]
}

func (l *library) elem(wanted, list value) value {
	return eval.Bool(slices.ContainsFunc(l.List(list), func(item value) bool { return l.Equal(wanted, item) }))
}

func (l *library) mapList(f, list value) value {
	items := l.List(list)
	if len(items) == 0 {
		return list
	}
	return l.Map(l.Function(f), len(items), func(i int) value { return items[i] })
}

func (l *library) genList(f, length value) value {
	n := l.Int(length)
	l.CheckListLength(n)
	return l.Map(l.Function(f), int(n), func(i int) value { return eval.Int(i) })
}

func (l *library) filter(test, list value) value {
	items := l.List(list)
	// Most filters keep everything, and then the list can be shared.
	first := slices.IndexFunc(items, func(item value) bool { return !l.Bool(l.Call(test, item)) })
	if first < 0 {
		return list
	}
	kept := slices.Clip(items[:first])
	for _, item := range items[first+1:] {
		if l.Bool(l.Call(test, item)) {
			kept = append(kept, item)
		}
	}
	return eval.NewList(kept...)
}

func (l *library) partition(test, list value) value {
	test = l.Function(test)
	var right, wrong []value
	for _, item := range l.List(list) {
		if l.Force(item); l.Bool(l.Call(test, item)) {
			right = append(right, item)
		} else {
			wrong = append(wrong, item)
		}
	}
	return l.Record(eval.Fields{"right": eval.NewList(right...), "wrong": eval.NewList(wrong...)})
}

func (l *library) anyIs(answer bool, test, list value) bool {
	test = l.Function(test)
	return slices.ContainsFunc(l.List(list), func(item value) bool { return l.Bool(l.Call(test, item)) == answer })
}

func (l *library) concat(lists []value) value {
	length := 0
	for _, list := range lists {
		length += len(l.List(list))
	}
	l.CheckListLength(int64(length))
	if whole := slices.IndexFunc(lists, func(list value) bool { return len(l.List(list)) == length }); whole >= 0 {
		return lists[whole]
	}
	items := make([]value, 0, length)
	for _, list := range lists {
		items = append(items, l.List(list)...)
	}
	return eval.NewList(items...)
}

func (l *library) concatMap(f, list value) value {
	f = l.Function(f)
	lists := make([]value, 0, 4)
	for _, item := range l.List(list) {
		lists = append(lists, l.Call(f, item))
	}
	return l.concat(lists)
}

func (l *library) foldl(f, result, list value) value {
	f = l.Function(f)
	for _, item := range l.List(list) {
		result = l.Call(f, result, item)
	}
	return result
}

func (l *library) sort(less, list value) value {
	items := slices.Clone(l.List(list))
	if len(items) == 0 {
		return list
	}
	less = l.Function(less)
	for _, item := range items {
		l.Force(item)
	}
	sort.SliceStable(items, func(i, j int) bool { return l.Bool(l.Call(less, items[i], items[j])) })
	return eval.NewList(items...)
}

func (l *library) groupBy(nameOf, list value) value {
	nameOf = l.Function(nameOf)
	var named []eval.Attr
	for _, item := range l.List(list) {
		named = append(named, eval.Attr{Name: l.Intern(l.Text(l.Call(nameOf, item))), Value: item})
	}
	return &eval.Attrs{Items: group(named)}
}

// group gives each name the list of its values. It reuses the memory of named.
func group(named []eval.Attr) []eval.Attr {
	eval.SortAttrs(named)
	values := make([]value, len(named))
	groups, start := named[:0], 0
	for i, attr := range named {
		if values[i] = attr.Value; i+1 == len(named) || named[i+1].Name != attr.Name {
			groups, start = append(groups, eval.Attr{Name: attr.Name, Value: eval.NewList(values[start : i+1 : i+1]...)}), i+1
		}
	}
	return groups
}

func (l *library) genericClosure(options value) value {
	settings := l.Attrs(options)
	queue := slices.Clone(l.List(l.Require(settings, l.Intern("startSet"))))
	if len(queue) == 0 {
		return eval.NewList()
	}
	operator := l.Function(l.Require(settings, l.Intern("operator")))
	var found, sortedKeys []value
	for ; len(queue) > 0; queue = queue[1:] {
		key := l.Force(l.Require(l.Attrs(queue[0]), eval.SymKey))
		i := sort.Search(len(sortedKeys), func(i int) bool { return !l.Less(sortedKeys[i], key) })
		if i < len(sortedKeys) && !l.Less(key, sortedKeys[i]) {
			continue
		}
		found, sortedKeys = append(found, queue[0]), slices.Insert(sortedKeys, i, key)
		queue = append(queue, l.List(l.Call(operator, queue[0]))...)
		l.CheckListLength(int64(len(found) + len(queue)))
	}
	return eval.NewList(found...)
}
