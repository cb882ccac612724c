package yaml

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	syntax "go.yaml.in/yaml/v4"

	"pinch/internal/diag"
)

// parse returns the root node, or nil for a text with no document.
func parse(source *diag.Source) (*syntax.Node, error) {
	if err := checkCharacters(source); err != nil {
		return nil, err
	}
	decoder := syntax.NewDecoder(strings.NewReader(source.Text))
	var first, second syntax.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, syntaxError(source, err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, diag.Errorf(position(source, &second), "a second YAML document starts here, and a file may hold only one")
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(source, err)
	}
	if len(first.Content) == 0 {
		return nil, nil
	}
	return first.Content[0], nil
}

func position(source *diag.Source, node *syntax.Node) diag.Pos {
	return source.AtLine(node.Line, node.Column)
}

// checkCharacters gives a place to the errors that the library reports without one.
func checkCharacters(source *diag.Source) error {
	for offset, r := range source.Text {
		switch {
		case r >= ' ' && r < 0x7f, r == '\n', r == '\t', r == '\r':
		case r == utf8.RuneError && !strings.HasPrefix(source.Text[offset:], "\ufffd"):
			return diag.Errorf(source.At(offset), "the byte 0x%02x is not UTF-8", source.Text[offset])
		case r < 0xa0 && r != 0x85, r == 0xfffe, r == 0xffff:
			return diag.Errorf(source.At(offset), "YAML does not allow the control character %U", r)
		}
	}
	return nil
}

func syntaxError(source *diag.Source, err error) error {
	fault, ok := errors.AsType[*syntax.LoadError](err)
	if !ok {
		return diag.At(source.At(0), fmt.Errorf("YAML: %w", err))
	}
	mark, other := fault.Mark, fault.ContextMark
	// The scanner notices an unfinished key or quote only on a later line.
	if strings.Contains(fault.ContextMsg, "scanning") && other.Line > 0 && !strings.Contains(fault.Message, "tab") {
		mark, other = other, mark
	}
	pos := source.AtLine(mark.Line, mark.Column)
	placed := diag.Errorf(pos, "%s", strings.TrimSpace("YAML: "+fault.Message+" "+fault.ContextMsg))
	if other.Line > 0 && other.Line < mark.Line {
		placed.WithNote("which starts at", source.AtLine(other.Line, other.Column))
	}
	return placed.WithHint(hint(source, mark.Line, fault))
}

// hint looks at the failing line and the one before for the usual causes.
func hint(source *diag.Source, line int, fault *syntax.LoadError) string {
	near := source.Text[source.AtLine(line-1, 1).Offset:source.AtLine(line+1, 1).Offset]
	message := fault.Message + fault.ContextMsg
	switch {
	case strings.Contains(near, "\u00a0"):
		return "there is a non-breaking space (U+00A0) here, as web pages have; type a plain space"
	case strings.Contains(near, "\t"):
		return "there is a tab here, and YAML is indented with spaces only"
	case strings.ContainsAny(near, "“”‘’"):
		return "curly quotes do not quote; type straight ones"
	case strings.Contains(message, "alias"), strings.Contains(message, "anchor"):
		return "put quotes round a value that starts with * or &"
	case strings.Contains(message, "cannot start any token"):
		return "put quotes round a value that starts with this character"
	case strings.Contains(message, "mapping values are not allowed"):
		return "put quotes round a value that holds ': ', or check the indentation and the colon of the line above"
	}
	return ""
}
