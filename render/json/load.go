// Package json reads and writes JSON as Python's json module does, keeping
// the order of keys and the difference between 1 and 1.0.
package json

import (
	syntax "encoding/json"
	"errors"
	"strconv"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// Load parses one JSON value.
func Load(source *diag.Source) (value.Value, error) {
	// The token reader's offsets are vague, so the whole text is checked first.
	// That also bounds the nesting.
	if err := syntax.Unmarshal([]byte(source.Text), new(syntax.RawMessage)); err != nil {
		offset := len(source.Text)
		if fault, ok := errors.AsType[*syntax.SyntaxError](err); ok {
			offset = int(fault.Offset) - 1
		}
		return nil, diag.Errorf(source.At(offset), "JSON: %w", err)
	}
	tokens := syntax.NewDecoder(strings.NewReader(source.Text))
	tokens.UseNumber()
	return next(tokens)
}

func next(tokens *syntax.Decoder) (value.Value, error) {
	token, err := tokens.Token()
	switch token := token.(type) {
	case string:
		return value.String(token), nil
	case bool:
		return value.Bool(token), nil
	case syntax.Number:
		if n, ok := value.ParseInt(string(token), 10); ok {
			return n, nil
		}
		f, _ := strconv.ParseFloat(string(token), 64) // Out of range is infinite, as in Python.
		return value.Float(f), nil
	case syntax.Delim:
		return container(tokens, token)
	}
	return value.None, err
}

func container(tokens *syntax.Decoder, opening syntax.Delim) (value.Value, error) {
	var items []value.Value
	for tokens.More() {
		item, err := next(tokens)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := tokens.Token(); err != nil || opening == '[' {
		return value.NewList(items...), err
	}
	dict := value.NewDictSized(len(items) / 2)
	for i := 0; i+1 < len(items); i += 2 {
		dict.Put(items[i], items[i+1])
	}
	return dict, nil
}
