package jinja

import (
	"errors"
	"fmt"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

type arguments struct {
	positional                   []expr
	keywords                     []keyword
	morePositional, moreKeywords expr
}

func (a *arguments) isEmpty() bool {
	return a.positional == nil && a.keywords == nil && a.morePositional == nil && a.moreKeywords == nil
}

type keyword struct {
	name  value.Value
	value expr
}

func (a *arguments) eval(f *frame) (args call.Args, err error) {
	args.Positional = make([]value.Value, len(a.positional))
	for i, e := range a.positional {
		if args.Positional[i], err = e.eval(f); err != nil {
			return args, err
		}
	}
	if a.morePositional != nil {
		more, err := a.morePositional.eval(f)
		if err != nil {
			return args, err
		}
		items, err := Items(more)
		if err != nil {
			return args, err
		}
		args.Positional = append(args.Positional, items...)
	}
	if a.keywords != nil || a.moreKeywords != nil {
		args.Keywords, err = a.evalKeywords(f)
	}
	return args, err
}

func (a *arguments) evalKeywords(f *frame) (*value.Dict, error) {
	keywords := value.NewDictSized(len(a.keywords))
	for _, k := range a.keywords {
		v, err := k.value.eval(f)
		if err != nil {
			return nil, err
		}
		keywords.Put(k.name, v)
	}
	if a.moreKeywords == nil {
		return keywords, nil
	}
	more, err := a.moreKeywords.eval(f)
	if err != nil {
		return nil, err
	}
	dict, ok := more.(*value.Dict)
	if !ok {
		return nil, wrongType("a dictionary after **", more)
	}
	for name, v := range dict.All() {
		if _, ok := name.(value.String); !ok {
			return nil, wrongType("text as the name of an argument", name)
		}
		if keywords.Contains(name) {
			return nil, fmt.Errorf("the argument '%s' is given twice", name)
		}
		keywords.Put(name, v)
	}
	return keywords, nil
}

// frameCallable is a callable of the engine's own, which needs the caller's frame.
type frameCallable interface {
	value.Value
	callFrom(f *frame, args call.Args) (value.Value, error)
}

type callExpr struct {
	offset    int
	callee    expr
	arguments arguments
	// caller is the body of a call block.
	caller *macroDefinition
}

func (e *callExpr) eval(f *frame) (value.Value, error) {
	callee, err := e.callee.eval(f)
	if err != nil {
		return nil, err
	}
	args, err := e.arguments.eval(f)
	if err != nil {
		return nil, f.place(e.offset, err)
	}
	if e.caller != nil {
		args.Keywords = args.Keywords.Clone().Set("caller", e.caller.bind(f))
	}
	result, err := f.call(callee, args)
	if err == nil {
		return result, nil
	}
	if _, isMethod := callee.(*boundMethod); isMethod || isUndefinedError(err) && !isMacro(callee) {
		return nil, f.place(e.offset, err)
	}
	return nil, diag.Via("called from", f.at(e.offset), err)
}

func isMacro(v value.Value) bool {
	_, ok := v.(*macro)
	return ok
}

// Call calls any value from a filter or a global function.
func (s *State) Call(callee value.Value, args call.Args) (value.Value, error) {
	return s.current.call(callee, args)
}

func (f *frame) call(callee value.Value, args call.Args) (result value.Value, err error) {
	switch callee := callee.(type) {
	case frameCallable:
		result, err = callee.callFrom(f, args)
	case *Function:
		f.current = f
		result, err = callee.Call(f.State, args)
		err = blameUndefined(err, args)
	case call.Callable:
		result, err = callee.Call(convertArguments(args, Plain))
		err = blameUndefined(err, args)
	case *Undefined:
		err = callee.Err()
	default:
		err = fmt.Errorf("a %s cannot be called", callee.TypeName())
	}
	return value.OrNone(result), err
}

// convertArguments replaces each argument, in place.
func convertArguments(args call.Args, convert func(value.Value) value.Value) call.Args {
	for i, v := range args.Positional {
		args.Positional[i] = convert(v)
	}
	if args.Keywords != nil {
		for name, v := range args.Keywords.All() {
			args.Keywords.Put(name, convert(v))
		}
	}
	return args
}

// blameUndefined puts an undefined argument in place of the error that it
// most likely caused.
func blameUndefined(err error, args call.Args) error {
	if err == nil {
		return nil
	}
	if _, placed := errors.AsType[*diag.Error](err); placed {
		return err
	}
	for _, v := range args.Positional {
		if undefined := Defined(v); undefined != nil {
			return undefined
		}
	}
	for _, v := range args.Keywords.All() {
		if undefined := Defined(v); undefined != nil {
			return undefined
		}
	}
	return err
}

type filterExpr struct {
	offset    int
	subject   expr
	filter    *Filter
	arguments arguments
	// bound is set if the arguments are constant.
	bound any
}

func (e *filterExpr) eval(f *frame) (value.Value, error) {
	v, err := e.subject.eval(f)
	if err != nil {
		return nil, err
	}
	return e.applyTo(f, v)
}

func (e *filterExpr) applyTo(f *frame, v value.Value) (_ value.Value, err error) {
	var args call.Args
	bound := e.bound
	if bound == nil {
		if args, err = e.arguments.eval(f); err == nil {
			bound, err = e.filter.bind(args)
		}
	}
	if err == nil {
		f.current = f
		v, err = e.filter.apply(f.State, v, bound)
	}
	if err != nil {
		return nil, f.placeInFilter(e.offset, blameUndefined(err, args))
	}
	if u, ok := v.(*Undefined); ok {
		f.adopt(u, e.offset)
	}
	return v, nil
}

// placeInFilter also mentions the filter when the fault is in a text that it parsed.
func (f *frame) placeInFilter(offset int, err error) error {
	if placed, ok := errors.AsType[*diag.Error](err); ok && placed.Pos.Source != f.source && !isUndefinedError(err) {
		return diag.Via("read at", f.at(offset), err)
	}
	return f.place(offset, err)
}
