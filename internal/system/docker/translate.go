package docker

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
	"pinch/internal/words"
)

// A translation turns an argument, as trees write it, into the API's form.
type translation func(value.Value) (value.Value, error)

func asIs(v value.Value) (value.Value, error)   { return v, nil }
func asText(v value.Value) (value.Value, error) { return value.String(value.Str(v)), nil }
func asBool(v value.Value) (value.Value, error) { return value.Bool(value.Truth(v)), nil }
func asList(v value.Value) (value.Value, error) { return value.StringList(items(v)...), nil }

// items reads a list, or text with commas.
func items(v value.Value) []string {
	if text, ok := v.(value.String); ok {
		return strings.Split(strings.ReplaceAll(string(text), ", ", ","), ",")
	}
	return value.Strings(v)
}

// spelled is items, with the texts that spell each dict among them.
func spelled(v value.Value, spell func(*value.Dict) []string) (texts []string) {
	for _, item := range value.Items(v) {
		if dict, isDict := item.(*value.Dict); isDict {
			texts = append(texts, spell(dict)...)
		} else {
			texts = append(texts, items(item)...)
		}
	}
	return texts
}

// asNumber also reads a size such as 512m.
func asNumber(v value.Value) (value.Value, error) {
	text := strings.TrimSuffix(strings.ToLower(value.Str(v)), "b")
	digits := strings.TrimRight(text, "kmg")
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return nil, call.Expected("a whole number", v)
	}
	return value.Int(n << map[string]int{"k": 10, "m": 20, "g": 30}[text[len(digits):]]), nil
}

func asCommand(v value.Value) (value.Value, error) {
	if text, ok := v.(value.String); ok {
		argv, err := words.Split(string(text))
		return value.StringList(argv...), err
	}
	return asList(v)
}

// Pairs reads a dict, or a list of dicts and of texts such as "a=b", into a dict of texts.
func Pairs(v value.Value, separator string) *value.Dict {
	pairs := value.NewDict()
	for _, item := range value.Items(v) {
		dict, isDict := item.(*value.Dict)
		for key, v := range dict.All() {
			pairs.Set(value.Str(key), value.String(value.Str(v)))
		}
		if !isDict {
			key, text, _ := strings.Cut(value.Str(item), separator)
			pairs.Set(key, value.String(text))
		}
	}
	return pairs
}

func asDict(separator string) translation {
	return func(v value.Value) (value.Value, error) { return Pairs(v, separator), nil }
}

func asJoined(separator string) translation {
	return func(v value.Value) (value.Value, error) {
		joined := value.NewList()
		for key, text := range Pairs(v, separator).All() {
			joined.Append(value.String(value.Str(key) + separator + value.Str(text)))
		}
		return joined, nil
	}
}

func asSet(v value.Value) (value.Value, error) {
	set := value.NewDict()
	for _, item := range items(v) {
		set.Set(item, value.NewDict())
	}
	return set, nil
}

func asRestartPolicy(v value.Value) (value.Value, error) {
	if v == value.Value(value.False) { // YAML's reading of "no".
		v = value.String("no")
	} else if _, isDict := v.(*value.Dict); isDict {
		return v, nil
	}
	name, count, _ := strings.Cut(value.Str(v), ":")
	retries, err := asNumber(value.String(cmp.Or(count, "0")))
	return value.NewDict().Set("Name", value.String(name)).Set("MaximumRetryCount", retries), err
}

// asBinds also reads {host path: {bind: path, mode: ro}} and {host path: path}.
func asBinds(v value.Value) (value.Value, error) {
	dict, isDict := v.(*value.Dict)
	if !isDict {
		return asList(v)
	}
	binds := value.NewList()
	for outside, inside := range dict.All() {
		target, mode := value.Str(inside), "rw"
		if details, ok := inside.(*value.Dict); ok {
			if target, mode = details.Text("bind"), cmp.Or(details.Text("mode"), mode); value.Truth(details.Get("ro")) {
				mode = "ro"
			}
		}
		binds.Append(value.String(value.Str(outside) + ":" + target + ":" + mode))
	}
	return binds, nil
}

func asDevices(v value.Value) (value.Value, error) {
	devices := value.NewList()
	for _, item := range items(v) {
		parts := append(strings.Split(item, ":"), "", "")
		devices.Append(value.NewDict().Set("PathOnHost", value.String(parts[0])).
			Set("PathInContainer", value.String(cmp.Or(parts[1], parts[0]))).Set("CgroupPermissions", value.String(cmp.Or(parts[2], "rwm"))))
	}
	return devices, nil
}

func asUlimits(v value.Value) (value.Value, error) {
	limits := value.NewList()
	for _, item := range spelled(v, func(limit *value.Dict) []string {
		text := func(key string) string { return cmp.Or(limit.Text(key), limit.Text(strings.ToLower(key))) }
		return []string{text("Name") + "=" + text("Soft") + ":" + text("Hard")}
	}) {
		name, both, _ := strings.Cut(item, "=")
		first, second, _ := strings.Cut(both, ":")
		soft, err := asNumber(value.String(first))
		hard, fault := asNumber(value.String(cmp.Or(second, first)))
		if err != nil || fault != nil {
			return nil, fmt.Errorf("'%s' is not 'name=soft:hard'", item)
		}
		limits.Append(value.NewDict().Set("Name", value.String(name)).Set("Hard", hard).Set("Soft", soft))
	}
	return limits, nil
}

// portRange expands "80-82", and gives one empty text for none.
func portRange(text string) (ports []string, err error) {
	if text == "" {
		return []string{""}, nil
	}
	first, last, _ := strings.Cut(text, "-")
	from, err := strconv.ParseUint(first, 10, 16)
	to, fault := strconv.ParseUint(cmp.Or(last, first), 10, 16)
	if err != nil || fault != nil || to < from {
		return nil, fmt.Errorf("'%s' is not a port or a range of them", text)
	}
	for port := from; port <= to; port++ {
		ports = append(ports, strconv.FormatUint(port, 10))
	}
	return ports, nil
}

// asPortBindings reads "[[address:]host port:]port[/protocol]".
func asPortBindings(v value.Value) (value.Value, error) {
	bindings := value.NewDict()
	for _, item := range spelled(v, spellBindings) {
		item, protocol, _ := strings.Cut(item, "/")
		parts := slices.Concat([]string{"", ""}, strings.Split(item, ":"))
		last := len(parts) - 1
		address := value.String(strings.Trim(strings.TrimLeft(strings.Join(parts[:last-1], ":"), ":"), "[]"))
		inside, err := portRange(parts[last])
		outside, fault := portRange(parts[last-1])
		if err = cmp.Or(err, fault); err != nil {
			return nil, err
		}
		if outside[0] != "" && len(outside) != len(inside) {
			return nil, fmt.Errorf("the ranges of '%s' differ in length", item)
		}
		for i, port := range inside {
			key := port + "/" + cmp.Or(protocol, "tcp")
			binding := value.NewDict().Set("HostIp", address).Set("HostPort", value.String(outside[min(i, len(outside)-1)]))
			bindings.Set(key, value.NewList(append(value.Items(bindings.Get(key)), binding)...))
		}
	}
	return bindings, nil
}

// spellBindings reads {port: host port}, where that may be None, [address, host port], or a list of those.
func spellBindings(bindings *value.Dict) (texts []string) {
	for inside, written := range bindings.All() {
		ends := value.Items(written)
		if len(ends) == 0 || ends[0].TypeName() == "str" && strings.ContainsAny(value.Str(ends[0]), ".:") {
			ends = []value.Value{written}
		}
		for _, end := range ends {
			parts := value.Strings(end)
			if len(parts) == 1 && strings.ContainsAny(parts[0], ".:") {
				parts = append(parts, "")
			}
			texts = append(texts, strings.Join(append(parts, value.Str(inside)), ":"))
		}
	}
	return texts
}

func asPorts(v value.Value) (value.Value, error) {
	bindings, err := asPortBindings(v)
	if err != nil {
		return nil, err
	}
	return asSet(value.NewList(bindings.(*value.Dict).Keys()...))
}
