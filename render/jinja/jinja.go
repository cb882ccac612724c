// Package jinja is a Jinja 3.1 engine on pinch's values. It knows nothing of
// Salt, which adds its tags, filters and variables through a Library and a Host.
//
// A template is parsed into a tree of nodes that run themselves. Local names
// become slots while it is parsed, so a render looks up only what its host gives.
package jinja

import (
	"context"
	"strings"
	"sync"

	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
)

// Syntax holds the options that change how a template is read.
type Syntax struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	// LineStatement and LineComment are prefixes, or "" for none.
	LineStatement, LineComment string
	Newline                    string
	TrimBlocks, LstripBlocks   bool
	KeepTrailingNewline        bool
}

// DefaultSyntax returns Jinja's defaults.
func DefaultSyntax() Syntax {
	return Syntax{
		BlockStart: "{%", BlockEnd: "%}", VariableStart: "{{", VariableEnd: "}}",
		CommentStart: "{#", CommentEnd: "#}", Newline: "\n",
	}
}

// Template is a parsed template. It never changes, so goroutines may share it.
type Template struct {
	source *diag.Source
	body   []statement
	slots  int
	blocks map[string]*block
	// imports are the names in its import and include tags.
	imports []expr
}

// Parse reads a template whose filters, tests and extra tags are in library.
func Parse(source *diag.Source, syntax Syntax, library *Library, limits *limit.Set) (t *Template, err error) {
	if strings.Contains(source.Text, "\r") {
		source = withUnixNewlines(source)
	}
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case syntaxError:
			t, err = nil, fault.err
		default:
			panic(fault)
		}
	}()
	tokens := spareTokens.Get().(*[]token)
	defer spareTokens.Put(tokens)
	*tokens = scan(source, syntax, (*tokens)[:0])
	p := &parser{source: source, library: library, tokens: *tokens, newline: syntax.Newline, maxNesting: limits.JinjaNesting}
	return p.template(), nil
}

var spareTokens = sync.Pool{New: func() any { return new([]token) }}

// syntaxError unwinds the scanner and the parser, and never leaves Parse.
type syntaxError struct{ err *diag.Error }

func withUnixNewlines(source *diag.Source) *diag.Source {
	unix := &diag.Source{Name: source.Name}
	var text strings.Builder
	for offset := 0; ; {
		unix.Origins = append(unix.Origins, diag.Copied(text.Len(), source.At(offset)))
		line, rest, found := strings.Cut(source.Text[offset:], "\r")
		text.WriteString(line)
		if !found {
			unix.Text = text.String()
			return unix
		}
		text.WriteByte('\n')
		offset = len(source.Text) - len(strings.TrimPrefix(rest, "\n"))
	}
}

// Host is what a render asks of the program around it.
type Host interface {
	// Variable returns a variable that every template sees, or nil.
	Variable(name string) value.Value
	// Variables returns the names that Variable knows.
	Variables() []string
	// Load returns the template of an import, include or extends. One that does
	// not exist gives an fs.ErrNotExist. A render asks once for each name.
	Load(name string) (*Template, error)
	// ModuleVariables returns variables that a template which is imported or
	// included without context sees in place of the host's.
	ModuleVariables() []Variable
}

// Variable is a name and its value.
type Variable struct {
	Name  string
	Value value.Value
}

// Options are the settings of one render.
type Options struct {
	Context context.Context
	Library *Library
	Host    Host
	Limits  *limit.Set
	// AllowUndefined makes an undefined value empty and false, not an error.
	AllowUndefined bool
	// Origins records where each part of the output was written.
	Origins bool
	// Print, if set, gives the text of a container in {{ }}.
	Print func(value.Value) (string, error)
	// Suffix goes after the output.
	Suffix string
}

// Render runs the template.
func (t *Template) Render(options Options) (*diag.Source, error) {
	s := &State{Options: options, maxOutput: int(options.Limits.RenderedSize)}
	return s.renderSource(t, &templateContext{}, options.Origins, options.Suffix)
}
