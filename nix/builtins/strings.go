package builtins

import (
	"path"
	"slices"
	"strings"

	"pinch/nix/eval"
)

func (l *library) defineStrings() {
	l.unary("toString", func(v value) value { return l.Coerce(v, eval.Loosely) })
	l.unary("stringLength", func(s value) value { return eval.Int(len(l.Coerce(s, eval.CopyPaths).Text)) })
	l.ternary("substring", l.substring)
	l.binary("concatStringsSep", l.concatStringsSep)
	l.ternary("replaceStrings", l.replaceStrings)
	l.unary("baseNameOf", l.baseNameOf)
	l.unary("dirOf", l.dirOf)
}

func (l *library) substring(start, length, text value) value {
	from := l.Int(start)
	if from < 0 {
		panic(l.Errorf("negative start position in 'substring'"))
	}
	n, s := l.Int(length), l.Coerce(text, eval.CopyPaths)
	rest := s.Text[min(from, int64(len(s.Text))):]
	if n >= 0 {
		rest = rest[:min(n, int64(len(rest)))]
	}
	return &eval.String{Text: rest, Context: s.Context}
}

func (l *library) concatStringsSep(separator, list value) value {
	between, parts := l.String(separator), make([]*eval.String, 0, 8)
	for _, item := range l.List(list) {
		parts = append(parts, l.Coerce(item, eval.CopyPaths))
	}
	joined := l.Join(between.Text, parts...)
	if between.Context == nil {
		return joined
	}
	return &eval.String{Text: joined.Text, Context: joined.Context.With(between.Context)}
}

func (l *library) replaceStrings(from, to, text value) value {
	patterns, replacements := make([]string, 0, 8), l.List(to)
	for _, pattern := range l.List(from) {
		patterns = append(patterns, l.String(pattern).Text)
	}
	if len(patterns) != len(replacements) {
		panic(l.Errorf("the lists 'from' and 'to' of builtins.replaceStrings have different lengths"))
	}
	s := l.String(text)
	var b strings.Builder
	context, copied, changed := s.Context, 0, false
	for i := 0; i <= len(s.Text); {
		found := slices.IndexFunc(patterns, func(pattern string) bool { return strings.HasPrefix(s.Text[i:], pattern) })
		if found < 0 {
			i++
			continue
		}
		replacement := l.String(replacements[found])
		l.CheckStringLength(b.Len() + len(replacement.Text))
		b.WriteString(s.Text[copied:i])
		b.WriteString(replacement.Text)
		context, copied, changed = context.With(replacement.Context), i+len(patterns[found]), true
		i = max(copied, i+1)
	}
	if !changed {
		return s
	}
	b.WriteString(s.Text[copied:])
	return &eval.String{Text: b.String(), Context: context}
}

func (l *library) baseNameOf(v value) value {
	s := l.Coerce(v, eval.KeepPaths)
	text := strings.TrimSuffix(s.Text, "/")
	return &eval.String{Text: text[strings.LastIndexByte(text, '/')+1:], Context: s.Context}
}

func (l *library) dirOf(v value) value {
	if p, ok := l.Force(v).(eval.Path); ok {
		return eval.Path(path.Dir(string(p)))
	}
	s, dir := l.Coerce(v, eval.KeepPaths), "."
	if slash := strings.LastIndexByte(s.Text, '/'); slash >= 0 {
		dir = s.Text[:max(slash, 1)]
	}
	return &eval.String{Text: dir, Context: s.Context}
}
