package syntax

import (
	"strconv"
	"strings"
)

func (p *parser) set(at At, rec bool) *Set {
	set := &Set{At: at, Rec: rec}
	p.expect(tokenOpenBrace, "'{'")
	p.bindings(set, tokenCloseBrace, "'}'")
	return set
}

func (p *parser) bindings(set *Set, closing Token, spelled string) {
	for !p.accept(closing) {
		switch {
		case p.accept(tokenInherit):
			p.inherit(set)
		case p.startsKey():
			keys := p.keys()
			p.expect(tokenAssign, "'='")
			p.bind(set, keys, p.expression())
		default:
			p.unexpected("a name or " + spelled)
		}
		p.expect(tokenSemicolon, "';'")
	}
}

func (p *parser) inherit(set *Set) {
	var source *Binding
	if at := p.here(); p.accept(tokenOpenParen) {
		source = &Binding{Key: Key{At: at, Name: "\x00" + strconv.Itoa(int(at))}, Value: p.expression()}
		set.Sources = append(set.Sources, source)
		p.expect(tokenCloseParen, "')'")
	}
	for p.startsKey() {
		key := p.key()
		if key.Computed != nil {
			fail(key.At, "dynamic attributes are not allowed in inherit")
		}
		binding := &Binding{Key: key, Inherited: source == nil}
		if source == nil {
			binding.Value = &Var{key.At, key.Name}
		} else {
			binding.Value = &Select{At: key.At, From: &Var{source.At, source.Name}, Keys: []Key{key}}
		}
		p.merge(set, binding, nil)
	}
}

func (p *parser) startsKey() bool {
	return p.token == tokenName || p.token == tokenOrKeyword || p.token == tokenQuote || p.token == tokenDollarBrace
}

func (p *parser) keys() []Key {
	keys := []Key{p.key()}
	for p.accept(tokenDot) {
		if keys = append(keys, p.key()); len(keys) > MaxDepth {
			fail(keys[0].At, "an attribute path has more than %d names", MaxDepth)
		}
	}
	return keys
}

func (p *parser) key() Key {
	key := Key{At: p.here()}
	switch {
	case p.token == tokenQuote:
		key.Computed = p.quoted()
	case p.accept(tokenDollarBrace):
		key.Computed = p.expression()
		p.expect(tokenCloseBrace, "'}'")
	case p.accept(tokenOrKeyword):
		key.Name = "or"
	default:
		key.Name = p.name()
	}
	if literal, ok := key.Computed.(*String); ok {
		key.Name, key.Computed = literal.Text, nil
	}
	return key
}

// bind adds "a.b.c = value" as "a = { b = { c = value; }; }".
func (p *parser) bind(set *Set, keys []Key, value Expr) {
	for i := len(keys) - 1; i > 0; i-- {
		inner := &Set{At: keys[0].At}
		keys[i].At = keys[0].At
		p.merge(inner, &Binding{Key: keys[i], Value: value}, nil)
		value = inner
	}
	p.merge(set, &Binding{Key: keys[0], Value: value}, nil)
}

// merge adds a binding to the set that lies under the names within. Two
// literal sets of one name become one, which is recursive if the first was.
func (p *parser) merge(set *Set, binding *Binding, within []string) {
	if binding.Computed != nil {
		set.Dynamic = append(set.Dynamic, binding)
		return
	}
	earlier := set.find(binding.Name)
	if earlier == nil {
		set.add(binding)
		return
	}
	within = append(within, binding.Name)
	into, wasSet := earlier.Value.(*Set)
	from, isSet := binding.Value.(*Set)
	if !wasSet || !isSet {
		line := 1 + strings.Count(p.text[:earlier.At], "\n")
		fail(binding.At, "attribute '%s' already defined at line %d", strings.Join(within, "."), line)
	}
	into.Sources = append(into.Sources, from.Sources...)
	into.Dynamic = append(into.Dynamic, from.Dynamic...)
	for _, inner := range from.Bindings {
		p.merge(into, inner, within)
	}
}

// largestScannedSet is the size up to which a scan beats a map.
const largestScannedSet = 16

func (s *Set) find(name string) *Binding {
	if s.byName != nil {
		return s.byName[name]
	}
	for _, binding := range s.Bindings {
		if binding.Name == name {
			return binding
		}
	}
	return nil
}

func (s *Set) add(binding *Binding) {
	s.Bindings = append(s.Bindings, binding)
	if s.byName != nil {
		s.byName[binding.Name] = binding
	} else if len(s.Bindings) > largestScannedSet {
		s.byName = map[string]*Binding{}
		for _, known := range s.Bindings {
			s.byName[known.Name] = known
		}
	}
}
