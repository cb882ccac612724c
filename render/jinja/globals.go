package jinja

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

func globals() []*Function {
	return []*Function{
		NewFunction("range", "The whole numbers from a start up to, but without, a stop.", rangeFunction),
		NewFunction("dict", "A new dictionary.", func(_ *State, a *dictArgs) (value.Value, error) { return a.build() }),
		NewFunction("namespace", "An object whose attributes `set` can change from inside a loop.", func(_ *State, a *dictArgs) (value.Value, error) {
			attributes, err := a.build()
			return &namespace{attributes}, err
		}),
		NewFunction("cycler", "An object whose `next()` gives its items in turn, for ever.", cyclerFunction),
		NewFunction("joiner", "A function that gives nothing at its first call, and then a separator.", joinerFunction),
		NewFunction("lipsum", "Filler text.", lipsumFunction),
	}
}

type rangeArgs struct {
	Bounds []value.Value `arg:"*bounds" doc:"The stop; or the start, the stop and perhaps a step."`
}

func rangeFunction(s *State, a *rangeArgs) (value.Value, error) {
	if len(a.Bounds) == 0 || len(a.Bounds) > 3 {
		return nil, errors.New("range takes one to three numbers")
	}
	numbers := [3]int{0, 0, 1}
	for i, bound := range a.Bounds {
		n, err := asInt(bound)
		if err != nil {
			return nil, err
		}
		if max(n, -n) > 1<<60 {
			return nil, errOverflow
		}
		numbers[i] = n
	}
	r := rangeValue{numbers[0], numbers[1], numbers[2]}
	if len(a.Bounds) == 1 {
		r.start, r.stop = 0, r.start
	}
	if r.step == 0 {
		return nil, errors.New("the step of a range cannot be zero")
	}
	if r.Len() > s.Limits.JinjaRange {
		return nil, fmt.Errorf("a range may have at most %d numbers (jinja_max_range)", s.Limits.JinjaRange)
	}
	return r, nil
}

type dictArgs struct {
	Source  []value.Value `arg:"*source" doc:"A dictionary or a list of pairs to start from."`
	Entries *value.Dict   `arg:"**entries" doc:"More entries."`
}

func (a *dictArgs) build() (*value.Dict, error) {
	dict := value.NewDict()
	return dict, updateDict(dict, convertArguments(call.Args{Positional: a.Source, Keywords: a.Entries}, unmarked))
}

type cyclerArgs struct {
	Items []value.Value `arg:"*items" doc:"The items."`
}

type cycler struct {
	items    []value.Value
	position int
}

func cyclerFunction(_ *State, a *cyclerArgs) (value.Value, error) {
	if len(a.Items) == 0 {
		return nil, errors.New("cycler needs at least one item")
	}
	return &cycler{items: a.Items}, nil
}

func (*cycler) TypeName() string { return "Cycler" }

func (c *cycler) Attr(name string) (v value.Value, _ error) {
	switch name {
	case "current":
		v = c.items[c.position]
	case "items":
		v = value.Tuple(c.items)
	case "pos":
		v = value.Int(c.position)
	case "next":
		v = &builtin{name, func(call.Args) (value.Value, error) {
			item := c.items[c.position]
			c.position = (c.position + 1) % len(c.items)
			return item, nil
		}}
	case "reset":
		v = &builtin{name, func(call.Args) (value.Value, error) {
			c.position = 0
			return value.None, nil
		}}
	}
	return v, nil
}

type joinerArgs struct {
	Separator value.Value `arg:"sep=', '" doc:"The separator."`
}

func joinerFunction(_ *State, a *joinerArgs) (value.Value, error) {
	var next value.Value = value.String("")
	return &builtin{"joiner", func(call.Args) (result value.Value, _ error) {
		result, next = next, a.Separator
		return result, nil
	}}, nil
}

type lipsumArgs struct {
	Paragraphs int  `arg:"n=5" doc:"The number of paragraphs."`
	HTML       bool `arg:"html=True" doc:"Put each in a p element."`
	Fewest     int  `arg:"min=20" doc:"The fewest words in a paragraph."`
	Most       int  `arg:"max=100" doc:"One more than the most."`
}

func lipsumFunction(_ *State, a *lipsumArgs) (value.Value, error) {
	if a.Fewest < 0 || a.Most <= a.Fewest || CheckItems(a.Paragraphs, a.Most) != nil {
		return nil, errors.New("lipsum needs a min below its max, and a text of a sensible size")
	}
	vocabulary := strings.Fields("lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor ut labore et magna aliqua")
	paragraphs := make([]string, max(a.Paragraphs, 0))
	for i := range paragraphs {
		words := make([]string, a.Fewest+rand.IntN(a.Most-a.Fewest)) //nolint:gosec // It is filler text.
		for j := range words {
			words[j] = vocabulary[rand.IntN(len(vocabulary))] //nolint:gosec // As above.
		}
		if paragraphs[i] = Capitalize(strings.Join(words, " ")) + "."; a.HTML {
			paragraphs[i] = "<p>" + paragraphs[i] + "</p>"
		}
	}
	if a.HTML {
		return Markup(strings.Join(paragraphs, "\n")), nil
	}
	return value.String(strings.Join(paragraphs, "\n\n")), nil
}
