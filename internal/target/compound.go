package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
)

// SyntaxError says that a compound target is malformed. Salt logs it, and
// goes on as if the target did not match.
type SyntaxError struct{ Target, Cause string }

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("the compound target '%s' is malformed: %s", e.Target, e.Cause)
}

// expression evaluates the words of a compound target by recursive descent.
type expression struct {
	host   Host
	words  []string
	groups []string // the nodegroups being expanded
	depth  int
	err    error
}

func (h Host) compound(words, groups []string) (bool, error) {
	e := expression{host: h, words: words, groups: groups}
	matched := e.or()
	if len(e.words) > 0 {
		e.fail(fmt.Errorf("expected 'and' or 'or' before '%s'", e.words[0]))
	}
	if e.err != nil {
		return false, &SyntaxError{strings.Join(words, " "), e.err.Error()}
	}
	return matched, nil
}

func (e *expression) fail(err error) {
	if e.err == nil {
		e.err, e.words = err, nil
	}
}

func (e *expression) take(word string) bool {
	if len(e.words) == 0 || e.words[0] != word {
		return false
	}
	e.words = e.words[1:]
	return true
}

func (e *expression) or() bool {
	matched := e.and()
	for e.take("or") {
		matched = e.and() || matched
	}
	return matched
}

// and also reads "a not b" as "a and not b".
func (e *expression) and() bool {
	matched := e.operand()
	for e.take("and") || len(e.words) > 0 && e.words[0] == "not" {
		matched = e.operand() && matched
	}
	return matched
}

func (e *expression) operand() bool {
	e.depth++
	defer func() { e.depth-- }()
	switch {
	case e.depth > value.MaxDepth:
		e.fail(errors.New("it is nested too deeply"))
	case e.take("not"):
		return !e.operand()
	case e.take("("):
		matched := e.or()
		if !e.take(")") {
			e.fail(errors.New("a '(' is not closed; brackets need spaces round them"))
		}
		return matched
	case len(e.words) == 0 || slices.Contains([]string{"and", "or", ")"}, e.words[0]):
		e.fail(errors.New("an operator lacks its operand"))
	default:
		word := e.words[0]
		e.words = e.words[1:]
		matched, err := e.word(word)
		if err != nil {
			e.fail(err)
		}
		return matched
	}
	return false
}

// word matches "G@os:Debian", "G|@os|Debian" or a glob.
func (e *expression) word(word string) (bool, error) {
	prefix, pattern, _ := strings.Cut(word, "@")
	kinds := map[string]string{
		"G": "grain", "P": "grain_pcre", "I": "pillar", "J": "pillar_pcre", "L": "list", "S": "ipcidr", "E": "pcre",
	}
	switch {
	case pattern == "":
	case prefix == "N":
		return e.nodegroup(pattern)
	case prefix == "R", prefix == "T", prefix == "M":
		return false, fmt.Errorf("%s@ needs a master", prefix)
	case kinds[prefix] != "":
		return e.host.Match(kinds[prefix], pattern, "")
	case len(prefix) == 2 && strings.Contains("GPIJ", prefix[:1]):
		return e.host.Match(kinds[prefix[:1]], pattern, prefix[1:])
	}
	return e.host.Match("glob", word, "")
}

func (e *expression) nodegroup(name string) (bool, error) {
	path := append(slices.Clip(e.groups), name)
	if slices.Contains(e.groups, name) {
		return false, fmt.Errorf("the nodegroups form a cycle: %s", strings.Join(path, " -> "))
	}
	definition := e.host.Nodegroups.Get(name)
	if definition == nil {
		return false, fmt.Errorf("there is no nodegroup '%s'", name)
	}
	words := strings.Fields(strings.Join(value.Strings(definition), " "))
	isExpression := slices.ContainsFunc(words, func(word string) bool {
		return strings.ContainsAny(word, "@*") || slices.Contains([]string{"and", "or", "not", "(", ")"}, word)
	})
	if isExpression {
		return e.host.compound(words, path)
	}
	// Bare names are a list, or regular expressions if any looks like one.
	joined := strings.Join(words, ",")
	if strings.ContainsAny(joined, `([{\?`) {
		return e.host.Match("pcre", joined, "")
	}
	return e.host.Match("list", joined, "")
}
