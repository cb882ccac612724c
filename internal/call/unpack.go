package call

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"pinch/internal/value"
)

// Unpacker is an argument type that reads itself, such as a file mode. Unpack
// also receives None.
type Unpacker interface {
	Unpack(v value.Value) error
}

// Unpack stores v in the variable that target points to:
//
//   - value.Value takes anything, and stays nil when unset, which differs from None.
//   - bool takes anything, by Python's truth.
//   - string and Raw take text, bytes, a number or a bool; None is "".
//   - int, int64 and float64 take a number, or text that spells one; None is 0.
//   - *value.Dict takes a dict; None is nil.
//   - A slice of any of these takes a list, or one item; None is nil.
//   - A pointer to any of these is nil when unset or None.
//   - An Unpacker takes what it likes.
func Unpack(target any, v value.Value) (err error) {
	switch target := target.(type) {
	case *value.Value:
		*target = v
	case *bool:
		*target = value.Truth(v)
	case *string:
		*target, err = unpackText(v)
	case *Raw:
		err = Unpack((*string)(target), v)
	case *int64:
		*target, err = unpackInt(v)
	case *int:
		var n int64
		n, err = unpackInt(v)
		*target = int(n)
	case *float64:
		*target, err = unpackFloat(v)
	case **value.Dict:
		dict, ok := v.(*value.Dict)
		if *target = dict; !ok && !value.IsNone(v) {
			err = Expected("a dictionary", v)
		}
	case Unpacker:
		err = target.Unpack(v)
	default:
		err = unpackComposite(reflect.ValueOf(target).Elem(), v)
	}
	return err
}

// Expected returns the error for a value of the wrong kind. It names only the
// type, since the value may be a secret.
func Expected(what string, got value.Value) error {
	return fmt.Errorf("expected %s, got %s", what, value.TypeName(got))
}

func unpackComposite(target reflect.Value, v value.Value) error {
	switch kind := target.Kind(); {
	case kind != reflect.Pointer && kind != reflect.Slice:
		return fmt.Errorf("no argument can have the Go type %s", target.Type())
	case value.IsNone(v):
		target.SetZero()
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return Unpack(target.Interface(), v)
	default:
		items := value.Items(v)
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
		for i, item := range items {
			if err := Unpack(target.Index(i).Addr().Interface(), item); err != nil {
				return fmt.Errorf("item %d: %w", i+1, err)
			}
		}
	}
	return nil
}

func unpackText(v value.Value) (string, error) {
	switch v := v.(type) {
	case nil, value.NoneType:
		return "", nil
	case value.Bytes:
		return string(v), nil
	case value.String, value.Int, value.BigInt, value.Float, value.Bool, value.Printer:
		return value.Str(v), nil
	}
	return "", Expected("text", v)
}

func unpackInt(v value.Value) (int64, error) {
	if n, ok := value.AsInt(v); ok || value.IsNone(v) {
		return n, nil
	}
	switch v := v.(type) {
	case value.Float:
		if f := float64(v); f == math.Trunc(f) && math.Abs(f) < math.MaxInt64 {
			return int64(f), nil
		}
	case value.String:
		if n, err := strconv.ParseInt(strings.TrimSpace(string(v)), 10, 64); err == nil {
			return n, nil
		}
	}
	return 0, Expected("a whole number", v)
}

func unpackFloat(v value.Value) (float64, error) {
	if f, ok := value.AsFloat(v); ok || value.IsNone(v) {
		return f, nil
	}
	if text, ok := v.(value.String); ok {
		if f, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64); err == nil {
			return f, nil
		}
	}
	return 0, Expected("a number", v)
}
