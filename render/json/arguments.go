package json

import (
	"errors"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Indent is the argument of that name: None, a number of spaces, or text.
type Indent struct {
	// Text is for Options.Indent.
	Text *string
}

// Unpack reads the argument.
func (i *Indent) Unpack(v value.Value) error {
	const widest = 1024
	if text, ok := v.(value.String); ok {
		i.Text = new(string(text))
		return nil
	}
	var width *int
	if err := call.Unpack(&width, v); err != nil || width == nil {
		i.Text = nil
		return err
	}
	if *width > widest {
		return errors.New("the indent is too wide")
	}
	i.Text = Spaces(max(*width, 0))
	return nil
}

// SetSeparators applies the argument "separators", if it is given.
func (o *Options) SetSeparators(pair []string) error {
	if len(pair) == 2 {
		o.ItemSeparator, o.KeySeparator = pair[0], pair[1]
	} else if pair != nil {
		return errors.New("'separators' must be a pair")
	}
	return nil
}
