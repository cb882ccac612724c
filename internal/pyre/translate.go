package pyre

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// translation is a pattern in the syntax of each engine.
type translation struct {
	linear, backtracking string
	groups               int
	names                map[string]int
	// These say when the linear form differs from Python.
	needsBacktracking, matchesEmpty, hasDollar, hasUnicodeClass bool
}

type translator struct {
	translation

	rest  string
	flags Flags
	depth int
	// open holds the groups that are not closed yet.
	open []int
}

// piece is a part of a pattern for the linear and for the backtracking engine.
type piece [2]string

func both(text string) piece { return piece{text, text} }

func (p piece) between(before, after string) piece {
	return piece{before + p[0] + after, before + p[1] + after}
}

func translate(pattern string, flags Flags) (translation, error) {
	t := &translator{rest: pattern, flags: flags}
	for strings.HasPrefix(t.rest, "(?") {
		flags, rest := leadingFlags(t.rest[2:])
		if flags == 0 || !strings.HasPrefix(rest, ")") {
			break
		}
		t.flags, t.rest = t.flags|flags, rest[1:]
	}
	all, err := t.alternatives()
	if err == nil && t.rest != "" {
		err = errors.New("a ')' has no '('")
	}
	if t.flags&IgnoreCase != 0 {
		all = all.between("(?i:", ")")
	}
	t.linear, t.backtracking = all[0], all[1]
	return t.translation, err
}

func leadingFlags(text string) (flags Flags, rest string) {
	for ; text != ""; text = text[1:] {
		i := strings.IndexByte("iLmsuxa", text[0])
		if i < 0 {
			break
		}
		flags |= [...]Flags{IgnoreCase, Locale, Multiline, DotAll, Unicode, Verbose, ASCII}[i]
	}
	return flags, text
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) skipComments() {
	for {
		if t.flags&Verbose != 0 {
			t.rest = strings.TrimLeft(t.rest, " \t\n\r\v\f")
		}
		switch {
		case t.flags&Verbose != 0 && t.accept("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case strings.Contains(t.rest, ")") && t.accept("(?#"):
			_, t.rest, _ = strings.Cut(t.rest, ")")
		default:
			return
		}
	}
}

// alternatives reads up to a closing parenthesis or the end.
func (t *translator) alternatives() (piece, error) {
	var linear, backtracking strings.Builder
	for t.skipComments(); t.rest != "" && t.rest[0] != ')'; t.skipComments() {
		next, err := both("|"), error(nil)
		if !t.accept("|") {
			next, err = t.repeatedAtom()
		}
		if err != nil {
			return next, err
		}
		linear.WriteString(next[0])
		backtracking.WriteString(next[1])
	}
	return piece{linear.String(), backtracking.String()}, nil
}

func (t *translator) repeatedAtom() (piece, error) {
	isAnchor := t.rest[0] == '^' || t.rest[0] == '$' || len(t.rest) > 1 && t.rest[0] == '\\' && strings.IndexByte("AZbB", t.rest[1]) >= 0
	if repeat := t.quantifier(); repeat != "" {
		return piece{}, fmt.Errorf("'%s' has nothing to repeat", repeat)
	}
	atom, err := t.atom()
	if t.skipComments(); err != nil || isAnchor {
		return atom, err
	}
	switch repeat := t.quantifier(); {
	case repeat == "":
		return atom, nil
	case t.accept("?"):
		return atom.between("", repeat+"?"), nil
	case t.accept("+"):
		t.needsBacktracking = true
		return atom.between("(?>", repeat+")"), nil
	default:
		return atom.between("", repeat), nil
	}
}

// quantifier reads one, if it is there. Braces that hold anything else are text.
func (t *translator) quantifier() string {
	for _, mark := range [...]string{"*", "+", "?"} {
		if t.accept(mark) {
			return mark
		}
	}
	if !strings.HasPrefix(t.rest, "{") {
		return ""
	}
	counts, rest, closed := strings.Cut(t.rest[1:], "}")
	least, most, _ := strings.Cut(counts, ",")
	if !closed || counts == "" || strings.Trim(least+most, "0123456789") != "" {
		return ""
	}
	if t.rest = rest; least == "" {
		counts = "0" + counts
	}
	return "{" + counts + "}"
}

func (t *translator) atom() (piece, error) {
	switch {
	case t.accept("("):
		return t.group()
	case t.accept("["):
		return t.class()
	case t.accept(`\`):
		return t.escape()
	case t.accept("."):
		return t.depending(DotAll, "(?s:.)", `[^\n]`), nil
	case t.accept("^"):
		return t.depending(Multiline, "(?m:^)", `\A`), nil
	case t.accept("$"):
		t.hasDollar = t.hasDollar || t.flags&Multiline == 0
		return t.depending(Multiline, "(?m:$)", "$"), nil
	}
	return both(t.literal(t.character())), nil
}

func (t *translator) depending(flag Flags, set, unset string) piece {
	if t.flags&flag != 0 {
		return both(set)
	}
	return both(unset)
}

func (t *translator) group() (piece, error) {
	const deepest = 200
	if t.depth++; t.depth > deepest {
		return piece{}, errors.New("the groups are nested too deeply")
	}
	defer func(outer Flags) { t.flags, t.depth = outer, t.depth-1 }(t.flags)
	if t.accept("?P=") {
		return t.reference(t.groupName(")"))
	}
	before := t.groups
	opening, err := t.opening()
	if err != nil {
		return piece{}, err
	}
	outer := t.open
	if t.groups > before {
		t.open = append(t.open, t.groups)
	}
	inside, err := t.alternatives()
	t.open = outer
	if err == nil && !t.accept(")") {
		err = errors.New("a '(' has no ')'")
	}
	return inside.between(opening, ")"), err
}

func (t *translator) reference(group int, err error) (piece, error) {
	if t.needsBacktracking = true; slices.Contains(t.open, group) {
		err = fmt.Errorf("group %d refers to itself", group)
	}
	return both(`\k<` + strconv.Itoa(group) + ">"), err
}

// groupName reads the name or number of an earlier group.
func (t *translator) groupName(end string) (int, error) {
	var name string
	name, t.rest, _ = strings.Cut(t.rest, end)
	return t.groupNumber(name)
}

func (t *translation) groupNumber(name string) (int, error) {
	if number, ok := t.names[name]; ok {
		return number, nil
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 0 && number <= t.groups {
		return number, nil
	}
	return 0, fmt.Errorf("there is no group '%s'", name)
}

func (t *translator) opening() (string, error) {
	for _, kind := range [...]string{"?=", "?!", "?<=", "?<!", "?>"} {
		if t.accept(kind) {
			t.needsBacktracking = true
			return "(" + kind, nil
		}
	}
	switch {
	case t.accept("?("):
		t.needsBacktracking = true
		number, err := t.groupName(")")
		return "(?(" + strconv.Itoa(number) + ")", err
	case t.accept("?P<"):
		name, rest, _ := strings.Cut(t.rest, ">")
		if _, taken := t.names[name]; taken || name == "" || isDigit(name[0]) || strings.ContainsAny(name, "-. ()") {
			return "", fmt.Errorf("'%s' cannot name this group", name)
		}
		if t.rest = rest; t.names == nil {
			t.names = map[string]int{}
		}
		t.names[name] = t.groups + 1
	case t.accept("?"):
		return t.scopedFlags()
	}
	t.groups++
	return "(", nil
}

func (t *translator) scopedFlags() (string, error) {
	var on, off Flags
	if on, t.rest = leadingFlags(t.rest); t.accept("-") {
		off, t.rest = leadingFlags(t.rest)
	}
	if on != 0 && t.accept(")") {
		return "", errors.New("flags such as (?i) must be at the very start")
	} else if !t.accept(":") {
		return "", errors.New("'(?' starts no known kind of group")
	}
	switch t.flags = t.flags&^off | on; {
	case on&IgnoreCase != 0:
		return "(?i:", nil
	case off&IgnoreCase != 0:
		return "(?-i:", nil
	}
	return "(?:", nil
}
