package builtins

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"pinch/nix/eval"
	"pinch/nix/store"
)

func (l *library) defineFormats() {
	l.unary("toJSON", func(v value) value { return ToJSON(l.Evaluator, v) })
	l.unary("toXML", func(v value) value { return ToXML(l.Evaluator, v) })
	l.unary("fromJSON", l.fromJSON)
	l.unary("fromTOML", l.fromTOML)
	l.binary("hashString", func(algorithm, s value) value { return l.hash(l.Text(algorithm), l.String(s).Text) })
	l.binary("hashFile", func(algorithm, file value) value { return l.hash(l.Text(algorithm), l.ReadFile(l.Path(file))) })
	l.unary("convertHash", l.convertHash)
}

func (l *library) fromJSON(s value) value {
	text := strings.TrimPrefix(l.Text(s), "\ufeff")
	if !utf8.ValidString(text) {
		panic(l.Errorf("cannot parse JSON: it is not UTF-8"))
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var data any
	if err := decoder.Decode(&data); err != nil {
		panic(l.Errorf("cannot parse JSON: %w", err))
	}
	if end := decoder.InputOffset(); strings.Trim(text[end:], " \t\r\n") != "" {
		panic(l.Errorf("cannot parse JSON: there is more after the value that ends at byte %d", end))
	}
	return l.decoded(data)
}

func (l *library) fromTOML(s value) value {
	var data any
	if _, err := toml.Decode(l.Text(s), &data); err != nil {
		panic(l.Errorf("cannot parse TOML: %w", err))
	}
	return l.decoded(data)
}

// decoded converts what the JSON and TOML decoders give.
func (l *library) decoded(data any) value {
	switch data := data.(type) {
	case nil:
		return eval.Null
	case bool:
		return eval.Bool(data)
	case int64:
		return eval.Int(data)
	case float64:
		return eval.Float(data)
	case json.Number:
		return l.number(string(data))
	case string:
		return eval.NewString(l.withoutNull(data))
	case []any:
		return decodedList(l, data)
	case []map[string]any:
		return decodedList(l, data)
	case map[string]any:
		fields := make(eval.Fields, len(data))
		for name, item := range data {
			fields[l.withoutNull(name)] = l.decoded(item)
		}
		return l.Record(fields)
	}
	panic(l.Errorf("Nix has no dates or times, so it cannot read %v", data))
}

func decodedList[T any](l *library, data []T) value {
	items := make([]value, len(data))
	for i, item := range data {
		items[i] = l.decoded(item)
	}
	return eval.NewList(items...)
}

func (l *library) number(text string) value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return eval.Int(n)
	}
	_, notUnsigned := strconv.ParseUint(text, 10, 64)
	f, _ := strconv.ParseFloat(text, 64)
	if notUnsigned == nil || math.IsInf(f, 0) {
		panic(l.Errorf("the JSON number %s is outside the range of Nix's", text))
	}
	return eval.Float(f)
}

func (l *library) withoutNull(text string) string {
	if strings.Contains(text, "\x00") {
		panic(l.Errorf("a Nix string cannot hold a null byte"))
	}
	return text
}

func (l *library) hash(algorithm, text string) value {
	hash, err := store.HashOf(algorithm, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	l.Check(err)
	return eval.NewString(hash.Base16())
}

func (l *library) convertHash(options value) value {
	settings, algorithm := l.Attrs(options), ""
	if named := l.field(settings, "hashAlgo"); named != nil {
		algorithm = l.Text(named)
	}
	hash, err := store.ParseHash(l.Text(l.Require(settings, l.Intern("hash"))), algorithm)
	l.Check(err)
	switch format := l.Text(l.Require(settings, l.Intern("toHashFormat"))); format {
	case "base16":
		return eval.NewString(hash.Base16())
	case "nix32", "base32":
		return eval.NewString(hash.Base32())
	case "base64":
		return eval.NewString(hash.Base64())
	case "sri":
		return eval.NewString(hash.SRI())
	default:
		panic(l.Errorf("unknown hash format '%s'; there are base16, nix32, base64 and sri", format))
	}
}
