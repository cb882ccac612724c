package filters

import (
	"sync"

	"pinch/internal/pyre"
	"pinch/internal/value"
	"pinch/render/jinja"
)

// patterns compiles each regular expression once for a library.
type patterns struct{ compiled sync.Map }

type patternKey struct {
	pattern string
	regexFlags
}

type regexFlags struct {
	IgnoreCase bool `arg:"ignorecase=False" doc:"Let upper and lower case match each other."`
	Multiline  bool `arg:"multiline=False" doc:"Let ^ and $ match at each line."`
}

type searchArgs struct {
	Pattern string `arg:"rgx" doc:"A regular expression, in Python's syntax."`
	regexFlags
}

type regexReplaceArgs struct {
	Pattern     string `arg:"rgx" doc:"A regular expression, in Python's syntax."`
	Replacement string `arg:"val" doc:"What replaces each match; \\1 is its first group."`
	regexFlags
}

func addRegexFilters(l *jinja.Library) {
	p := &patterns{}
	l.Filters.Add(
		jinja.NewFilter("regex_replace", "The text with every match of a regular expression replaced.", p.replace),
		jinja.NewFilter("regex_search", "The groups of the first match, or the match itself in a tuple, or None.", p.finder((*pyre.Regexp).Search)),
		jinja.NewFilter("regex_match", "Like `regex_search`, but only at the start of the text.", p.finder((*pyre.Regexp).Match)),
		textFilter("regex_escape", "A regular expression that matches just this text.", pyre.Escape),
	)
	l.Tests.Add(jinja.NewFilter("match", "A regular expression matches at the start of the text.",
		func(s *jinja.State, v value.Value, a *searchArgs) (value.Value, error) {
			groups, err := p.finder((*pyre.Regexp).Match)(s, v, a)
			return value.Bool(value.Truth(groups)), err
		}))
}

// textFilter declares a filter that takes only text.
func textFilter(name, doc string, change func(string) string) *jinja.Filter {
	return jinja.NewPlainFilter(name, doc, func(v value.Value) (value.Value, error) {
		text, err := jinja.AsText(v)
		return value.String(change(text)), err
	})
}

func (p *patterns) prepare(s *jinja.State, v value.Value, pattern string, options regexFlags) (re *pyre.Regexp, text string, err error) {
	if text, err = jinja.AsText(v); err != nil {
		return nil, "", err
	}
	if known, ok := p.compiled.Load(patternKey{pattern, options}); ok {
		return known.(*pyre.Regexp), text, nil
	}
	var flags pyre.Flags
	if options.IgnoreCase {
		flags |= pyre.IgnoreCase
	}
	if options.Multiline {
		flags |= pyre.Multiline
	}
	if re, err = pyre.CompileWithin(s.Limits, pattern, flags); err == nil {
		p.compiled.Store(patternKey{pattern, options}, re)
	}
	return re, text, err
}

func (p *patterns) replace(s *jinja.State, v value.Value, a *regexReplaceArgs) (value.Value, error) {
	re, text, err := p.prepare(s, v, a.Pattern, a.regexFlags)
	if err == nil {
		text, _, err = re.Sub(a.Replacement, text, 0)
	}
	return value.String(text), err
}

func (p *patterns) finder(find func(*pyre.Regexp, string) (*pyre.Match, error)) func(*jinja.State, value.Value, *searchArgs) (value.Value, error) {
	return func(s *jinja.State, v value.Value, a *searchArgs) (value.Value, error) {
		re, text, err := p.prepare(s, v, a.Pattern, a.regexFlags)
		if err != nil {
			return nil, err
		}
		m, err := find(re, text)
		switch {
		case m == nil:
			return value.None, err
		case re.Groups() == 0:
			return value.Tuple{value.String(m.Group(0))}, nil
		}
		return m.Groups(), nil
	}
}
