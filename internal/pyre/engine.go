package pyre

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// mostStackSlots bounds the memory of one search. The library's default would
// refuse (?:a|b)* on a text of some kilobytes.
const mostStackSlots = 16 << 20

type anchoring int

const (
	anywhere anchoring = iota
	atStart
	whole
	// notEmptyHere is what Python tries after an empty match, before it moves on.
	notEmptyHere
	anchorings
)

// engine compiles each form of a pattern when it is first used.
type engine struct {
	linear       func() (*regexp.Regexp, error)
	backtracking func() (*regexp2.Regexp, error)
}

func (re *Regexp) prepare() error {
	for anchor, marks := range [anchorings][2]string{{"", ""}, {`\A(?:`, `)`}, {`\A(?:`, `)\z`}, {`\G(?:`, `)(?!\G)`}} {
		re.engines[anchor] = engine{
			sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(marks[0] + re.linear + marks[1]) }),
			sync.OnceValues(func() (*regexp2.Regexp, error) {
				compiled, err := regexp2.Compile(marks[0]+re.backtracking+marks[1], regexp2.OptionMaxBacktrackingStackSize(mostStackSlots))
				if err == nil {
					compiled.MatchTimeout = re.timeout
				}
				return compiled, err
			}),
		}
	}
	if !re.needsBacktracking {
		tree, err := syntax.Parse(re.linear, syntax.Perl)
		if re.needsBacktracking = err != nil || repeatsEmpty(tree); !re.needsBacktracking {
			re.matchesEmpty = canBeEmpty(tree)
			return nil
		}
	}
	_, err := re.engines[anywhere].backtracking()
	return err
}

func canBeEmpty(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(tree.Sub, canBeEmpty)
	case syntax.OpRepeat:
		return tree.Min == 0 || canBeEmpty(tree.Sub[0])
	default:
		return true
	}
}

// repeatsEmpty finds such as (a*)*, on whose groups the engines differ.
func repeatsEmpty(tree *syntax.Regexp) bool {
	repeats := tree.Op == syntax.OpStar || tree.Op == syntax.OpPlus || tree.Op == syntax.OpRepeat
	return repeats && canBeEmpty(tree.Sub[0]) || slices.ContainsFunc(tree.Sub, repeatsEmpty)
}

// linearAgrees reports whether the standard library gives Python's answer.
func (re *Regexp) linearAgrees(text string, limit int) bool {
	switch {
	case re.needsBacktracking:
	case re.matchesEmpty && limit != 1: // It skips an empty match that touches the one before.
	case re.hasDollar && strings.HasSuffix(text, "\n"):
	case re.hasUnicodeClass && strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }):
	default:
		return true
	}
	return false
}

func (re *Regexp) find(text string, anchor anchoring, limit int) (matches []*Match, err error) {
	if re.linearAgrees(text, limit) {
		if linear, err := re.engines[anchor].linear(); err == nil {
			for _, bounds := range linear.FindAllStringSubmatchIndex(text, limit) {
				matches = append(matches, &Match{text, bounds})
			}
			return matches, nil
		}
	}
	s := newSubject(text)
	for at, wasEmpty := 0, false; len(matches) != limit && at <= len(s.runes); {
		next := anchor
		if wasEmpty {
			next = notEmptyHere
		}
		found, err := re.backtrack(s, next, at)
		switch {
		case err != nil:
			return nil, err
		case found != nil:
			matches = append(matches, s.match(found))
			at, wasEmpty = found.RuneIndex+found.RuneLength, found.RuneLength == 0
		case wasEmpty:
			at, wasEmpty = at+1, false
		default:
			return matches, nil
		}
	}
	return matches, nil
}

func (re *Regexp) backtrack(s *subject, anchor anchoring, at int) (*regexp2.Match, error) {
	compiled, err := re.engines[anchor].backtracking()
	if err != nil {
		return nil, err
	}
	found, err := compiled.FindRunesMatchStartingAt(s.runes, at)
	if errors.Is(err, regexp2.ErrBacktrackingStackLimit) {
		return nil, fmt.Errorf("the regular expression '%s' needs too much memory for this text", re.pattern)
	}
	if err != nil {
		// The library's error quotes the text, which may be secret.
		return nil, fmt.Errorf("the regular expression '%s' backtracks too much, and was stopped after %v", re.pattern, re.timeout)
	}
	return found, nil
}

// subject is a text as characters, with the byte offset of each.
type subject struct {
	text    string
	runes   []rune
	offsets []int
}

func newSubject(text string) *subject {
	s := &subject{text, make([]rune, 0, len(text)), make([]int, 0, len(text)+1)}
	for offset := 0; offset < len(text); {
		r, size := decode(text[offset:])
		s.runes, s.offsets = append(s.runes, r), append(s.offsets, offset)
		offset += size
	}
	s.offsets = append(s.offsets, len(text))
	return s
}

// strayByte plus a byte that is not UTF-8 is a private-use character that stands for it.
const strayByte = 0x10fd00

func decode(text string) (rune, int) {
	r, size := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError && size == 1 {
		r = strayByte + rune(text[0])
	}
	return r, size
}

func (s *subject) match(found *regexp2.Match) *Match {
	m := &Match{text: s.text}
	for _, group := range found.Groups() {
		if len(group.Captures) == 0 {
			m.bounds = append(m.bounds, -1, -1)
		} else {
			m.bounds = append(m.bounds, s.offsets[group.RuneIndex], s.offsets[group.RuneIndex+group.RuneLength])
		}
	}
	return m
}
