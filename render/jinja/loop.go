package jinja

import (
	"errors"
	"slices"

	"pinch/internal/call"
	"pinch/internal/value"
)

// jump is break or continue. It travels to its loop as an error.
type jump string

func (j jump) Error() string     { return string(j) }
func (j jump) exec(*frame) error { return j }

type forStmt struct {
	offset, itemsOffset int
	items               expr
	target, testTarget  *target
	test                expr
	scope               *scope
	body                []statement
	otherwise           *scopeStmt
	// loopSlot is -1 if the body never reads "loop".
	loopSlot int
	// function is set for a recursive loop.
	function *function
}

func (s *forStmt) exec(f *frame) error {
	if s.onlyUnpacksPairs() {
		return s.execOnPairs(f)
	}
	items, err := s.items.eval(f)
	if err != nil {
		return err
	}
	return s.iterate(f, items, 0)
}

func (s *forStmt) iterate(f *frame, iterable value.Value, depth int) error {
	l := &loop{statement: s, home: f, frame: f, depth: depth, index: -1}
	if s.function != nil {
		l.frame = f.child(s.function.slots)
		f = l.frame
	}
	if err := l.start(iterable); err != nil {
		return f.place(s.itemsOffset, err)
	}
	finished := false // Like Jinja, run the else unless one pass reaches its end.
	for {
		item, err := l.item(l.index + 1)
		if err != nil {
			return err
		}
		if item == nil {
			break
		}
		l.index++
		err = s.pass(f, l, item)
		j, jumped := err.(jump) //nolint:errorlint // A jump is never wrapped on purpose.
		if err != nil && !jumped {
			if j, jumped = errors.AsType[jump](err); !jumped {
				return err
			}
		}
		if finished = finished || !jumped; j == "break" {
			break
		}
	}
	if !finished && s.otherwise != nil {
		return s.otherwise.exec(f)
	}
	return nil
}

func (s *forStmt) pass(f *frame, l *loop, item value.Value) error {
	if err := f.step(); err != nil {
		return f.place(s.offset, err)
	}
	f.reset(s.scope)
	if s.loopSlot >= 0 {
		f.slots[s.loopSlot] = l
	}
	if err := s.target.assign(f, item); err != nil {
		return err
	}
	return f.run(s.body)
}

// loop is the variable of that name. It tests each item only when it is
// needed, since the body may change what the test reads.
type loop struct {
	statement   *forStmt
	home, frame *frame
	// list is read live, as Python does; anything else is copied to source.
	list         value.List
	source       *value.List
	entries      *entries // if set, in place of source
	tested       int
	accepted     []value.Value
	index, depth int
	lastChanged  value.Value
}

func (*loop) TypeName() string { return "LoopContext" }

func (l *loop) start(iterable value.Value) (err error) {
	l.entries, _ = iterable.(*entries)
	if l.source, _ = iterable.(*value.List); l.source == nil && l.entries == nil {
		l.source = &l.list
		l.list.Items, err = Items(iterable)
	}
	return err
}

// item returns the item of pass i, or nil.
func (l *loop) item(i int) (value.Value, error) {
	if l.entries != nil {
		return l.entries.item(i), nil
	}
	items := l.source.Items
	if s := l.statement; s.test != nil {
		for ; len(l.accepted) <= i && l.tested < len(l.source.Items); l.tested++ {
			item := l.source.Items[l.tested]
			if err := s.testTarget.assign(l.frame, item); err != nil {
				return nil, err
			}
			if holds, err := l.frame.truth(s.test); err != nil {
				return nil, err
			} else if holds {
				l.accepted = append(l.accepted, item)
			}
		}
		items = l.accepted
	}
	if i < 0 || i >= len(items) {
		return nil, nil //nolint:nilnil // There is no such pass.
	}
	return items[i], nil
}

func (l *loop) length() (int, error) {
	if l.statement.test == nil {
		return len(l.source.Items), nil
	}
	_, err := l.item(MaxItems)
	return len(l.accepted), err
}

func (l *loop) Attr(name string) (value.Value, error) {
	switch name {
	case "index":
		return value.Int(l.index + 1), nil
	case "index0":
		return value.Int(l.index), nil
	case "first":
		return value.Bool(l.index == 0), nil
	case "last":
		next, err := l.item(l.index + 1)
		return value.Bool(next == nil), err
	case "previtem":
		return l.item(l.index - 1)
	case "nextitem":
		return l.item(l.index + 1)
	case "depth":
		return value.Int(l.depth + 1), nil
	case "depth0":
		return value.Int(l.depth), nil
	case "length":
		n, err := l.length()
		return value.Int(n), err
	case "revindex":
		n, err := l.length()
		return value.Int(n - l.index), err
	case "revindex0":
		n, err := l.length()
		return value.Int(n - l.index - 1), err
	case "cycle":
		return &builtin{name, l.cycle}, nil
	case "changed":
		return &builtin{name, l.changed}, nil
	}
	return nil, nil //nolint:nilnil // That is how value.HasAttrs says no.
}

func (l *loop) cycle(args call.Args) (value.Value, error) {
	if len(args.Positional) == 0 {
		return nil, errors.New("loop.cycle needs at least one item")
	}
	return args.Positional[l.index%len(args.Positional)], nil
}

func (l *loop) changed(args call.Args) (value.Value, error) {
	before := l.lastChanged
	l.lastChanged = value.Tuple(slices.Clone(args.Positional))
	return value.Bool(!value.Equal(before, l.lastChanged)), nil
}

func (l *loop) callFrom(f *frame, args call.Args) (value.Value, error) {
	if l.statement.function == nil {
		return nil, errors.New("only a loop that is marked 'recursive' can be called")
	}
	if len(args.Positional) != 1 {
		return nil, errors.New("loop() takes one argument")
	}
	if err := f.enter(); err != nil {
		return nil, err
	}
	defer f.leave()
	return f.capture(func() error { return l.statement.iterate(l.home, args.Positional[0], l.depth+1) })
}
