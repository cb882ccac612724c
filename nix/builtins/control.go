package builtins

import (
	"os"
	"strings"

	"pinch/nix/eval"
)

func (l *library) defineControl() {
	l.unary("typeOf", func(v value) value { return eval.NewString(l.Force(v).TypeOf()) })
	l.unary("isFunction", func(v value) value { return eval.Bool(l.Force(v).TypeOf() == "lambda") })
	l.unary("isNull", is[eval.NullType](l))
	l.unary("isBool", is[eval.Bool](l))
	l.unary("isInt", is[eval.Int](l))
	l.unary("isFloat", is[eval.Float](l))
	l.unary("isPath", is[eval.Path](l))
	l.unary("isString", is[*eval.String](l))
	l.unary("isList", is[*eval.List](l))
	l.unary("isAttrs", is[*eval.Attrs](l))
	l.unary("functionArgs", l.functionArgs)
	l.unary("getEnv", func(name value) value { return eval.NewString(os.Getenv(l.Text(name))) })

	l.binary("seq", func(first, then value) value { l.Force(first); return then })
	l.binary("deepSeq", func(first, then value) value { l.ForceDeeply(first); return then })
	l.unary("break", func(v value) value { return v })
	l.unary("abort", l.abort)
	l.unary("throw", l.throw)
	l.all["tryEval"] = &eval.Builtin{Unary: l.tryEval}
	l.binary("addErrorContext", l.Explain)
	l.binary("trace", l.trace)
	l.binary("traceVerbose", func(_, v value) value { return v })
	l.binary("warn", l.warn)
}

func is[T value](l *library) func(value) value {
	return func(v value) value {
		_, ok := l.Force(v).(T)
		return eval.Bool(ok)
	}
}

func (l *library) functionArgs(f value) value {
	switch f := l.Function(f).(type) {
	case *eval.Closure:
		return l.Signature(f).Formals
	case *eval.Attrs:
		panic(l.Errorf("functionArgs needs a function, not a set with __functor"))
	}
	return &eval.Attrs{}
}

func (l *library) abort(message value) value {
	panic(l.Errorf("evaluation aborted with the following error message: '%s'", plain(l.Coerce(message, eval.CopyPaths))))
}

func (l *library) throw(message value) value {
	l.Throw(l.Errorf("%s", plain(l.Coerce(message, eval.CopyPaths))))
	return nil
}

func (l *library) tryEval(v value) value {
	if result := l.Try(v); result != nil {
		return l.Record(eval.Fields{"success": eval.Bool(true), "value": result})
	}
	return l.Record(eval.Fields{"success": eval.Bool(false), "value": eval.Bool(false)})
}

func (l *library) trace(message, v value) value {
	if text, ok := l.Force(message).(*eval.String); ok {
		l.Log.Warnf("trace: %s", plain(text))
	} else {
		l.Log.Warnf("trace: %s", l.Show(message))
	}
	return v
}

func (l *library) warn(message, v value) value {
	l.Log.Warnf("evaluation warning: %s", plain(l.String(message)))
	if l.AbortOnWarn {
		panic(l.Errorf("a warning ends the evaluation, because abort-on-warn is set"))
	}
	return v
}

// plain drops the colours that nixpkgs puts in its messages.
func plain(message *eval.String) string {
	parts := strings.Split(message.Text, "\x1b[")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.TrimPrefix(strings.TrimLeft(parts[i], "0123456789;"), "m")
	}
	return strings.Join(parts, "")
}
