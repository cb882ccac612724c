package filters

import (
	"cmp"
	"math/big"
	"path"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/pyre"
	"pinch/internal/value"
	"pinch/internal/words"
	"pinch/render/jinja"
)

func textFilters() []*jinja.Filter {
	toNumber := jinja.NewPlainFilter("to_num", "The number that text spells, or else the text.", toNumberFilter)
	return []*jinja.Filter{
		toNumber, toNumber.Alias("str_to_num"),
		textFilter("quote", "The text as one word for the shell.", words.Quote),
		textFilter("to_snake_case", "camelCase as snake_case.", snakeCase),
		binaryFilter("to_camelcase", "snake_case as camelCase.", camelCase),
		binaryFilter("contains_whitespace", "Whether the text has any whitespace.", func(text string, _ *call.NoArgs) (value.Value, error) {
			return value.Bool(strings.ContainsFunc(text, unicode.IsSpace)), nil
		}),
		jinja.Predicate("is_hex", "Whether the text is a hexadecimal number.", func(v value.Value) bool {
			text, ok := v.(value.String)
			return ok && jinja.ParseInt(string(text), 16) != nil
		}),
		jinja.NewFilter("to_bytes", "The text as bytes.", toBytes),
		jinja.NewFilter("human_to_bytes", "The number of bytes in a size such as `2 GB`, or 0.", humanToBytes),
		binaryFilter("path_join", "The paths joined into one, and cleaned.", pathJoin),
		binaryFilter("check_whitelist_blacklist", "Whether the text is allowed and not denied.", checkLists),
		jinja.NewFilter("method_call", "The result of a method of the value, or None if it has no such method.", methodCall),
	}
}

func numberOrText(text string) value.Value {
	if number := jinja.ParseNumber(text); number != nil {
		return number
	}
	return value.String(text)
}

func toNumberFilter(v value.Value) (value.Value, error) {
	if f, ok := v.(value.Float); ok {
		return jinja.Truncate(float64(f))
	} else if n, whole := value.AsBig(v); whole {
		return value.FromBig(n), nil
	}
	text, err := jinja.AsText(v)
	return numberOrText(text), err
}

func snakeCase(text string) string {
	var b strings.Builder
	letters := []rune(text)
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

type camelCaseArgs struct {
	Upper bool `arg:"uppercamel=False" doc:"Start with a capital too."`
}

func camelCase(text string, a *camelCaseArgs) (value.Value, error) {
	parts := strings.Split(text, "_")
	for i, part := range parts {
		if i > 0 || a.Upper {
			parts[i] = jinja.Capitalize(part)
		}
	}
	return value.String(strings.Join(parts, "")), nil
}

type encodingArgs struct {
	Encoding string `arg:"encoding=None" doc:"The encoding; UTF-8 if unset."`
	OnError  string `arg:"errors='strict'" doc:"strict, ignore or replace."`
}

func toBytes(_ *jinja.State, v value.Value, a *encodingArgs) (value.Value, error) {
	if jinja.Is[value.Bytes](v) {
		return v, nil
	}
	text, err := jinja.AsText(v)
	if err != nil {
		return nil, err
	}
	return jinja.Encode(text, a.Encoding, a.OnError)
}

type sizeArgs struct {
	Unit   string `arg:"default_unit='B'" doc:"The unit of a bare number."`
	Metric bool   `arg:"handle_metric=False" doc:"Read kB and MB as powers of 1000."`
}

func humanToBytes(_ *jinja.State, v value.Value, a *sizeArgs) (value.Value, error) {
	text := strings.TrimSpace(value.Str(v))
	unit := strings.TrimLeft(text, "0123456789.")
	number := jinja.ParseNumber(text[:len(text)-len(unit)])
	unit = strings.ToLower(cmp.Or(strings.TrimSpace(unit), a.Unit, "b"))
	power, suffix := strings.IndexByte("bkmgtpezy", unit[0]), unit[1:]
	if number == nil || power < 0 || suffix != "" && (power == 0 || suffix != "b" && suffix != "ib") {
		return value.Int(0), nil
	}
	base := big.NewInt(1024)
	if a.Metric && suffix == "b" {
		base.SetInt64(1000)
	}
	size, err := jinja.Binary("*", number, value.FromBig(base.Exp(base, big.NewInt(int64(power)), nil)))
	if err != nil {
		return nil, err
	}
	return toNumberFilter(size)
}

type pathJoinArgs struct {
	Parts []string     `arg:"*parts" doc:"The other paths."`
	_     call.Ignored `arg:"use_posixpath=False"`
}

func pathJoin(first string, a *pathJoinArgs) (value.Value, error) {
	parts := []string{path.Clean(first)}
	for _, part := range a.Parts {
		parts = append(parts, path.Clean(part))
	}
	return value.String(path.Join(parts...)), nil
}

type listsArgs struct {
	Allowed []string `arg:"whitelist=None" doc:"Globs or regular expressions, of which one must match."`
	Denied  []string `arg:"blacklist=None" doc:"Globs or regular expressions, of which none may match."`
}

func checkLists(text string, a *listsArgs) (value.Value, error) {
	matches := func(pattern string) bool {
		if re, err := pyre.Compile(pattern, 0); err == nil {
			if m, _ := re.FullMatch(text); m != nil {
				return true
			}
		}
		return glob.Match(pattern, text)
	}
	return value.Bool(!slices.ContainsFunc(a.Denied, matches) && (len(a.Allowed) == 0 || slices.ContainsFunc(a.Allowed, matches))), nil
}

type methodCallArgs struct {
	Name       string        `arg:"f_name" doc:"The name of the method."`
	Positional []value.Value `arg:"*f_args" doc:"Its arguments."`
	Keywords   *value.Dict   `arg:"**f_kwargs" doc:"Its named arguments."`
}

func methodCall(s *jinja.State, v value.Value, a *methodCallArgs) (value.Value, error) {
	method, err := s.Attribute(v, a.Name)
	if method == nil {
		return value.None, err
	}
	return s.Call(method, call.Args{Positional: slices.Clone(a.Positional), Keywords: a.Keywords.Clone()})
}
