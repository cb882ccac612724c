package repos

import (
	"slices"
	"strings"

	"pinch/internal/value"
)

// aptEntry is a line of a .list file, or a stanza of a .sources file.
type aptEntry struct {
	types, uris, suites, components []string
	// options are NAME=VALUE, as a line writes them.
	options  []string
	disabled bool
	comment  string

	// file holds the entry from the byte start up to end.
	file       string
	start, end int
}

func isStanzas(path string) bool { return strings.HasSuffix(path, ".sources") }

// clone returns a copy whose options can be set.
func (e *aptEntry) clone() *aptEntry {
	twin := *e
	twin.options = slices.Clone(e.options)
	return &twin
}

func (e *aptEntry) option(name string) string {
	for _, option := range e.options {
		if text, ok := strings.CutPrefix(option, name+"="); ok {
			return text
		}
	}
	return ""
}

func (e *aptEntry) setOption(name, text string) {
	switch i := slices.IndexFunc(e.options, func(option string) bool { return strings.HasPrefix(option, name+"=") }); {
	case i >= 0 && text == "":
		e.options = slices.Delete(e.options, i, i+1)
	case i >= 0:
		e.options[i] = name + "=" + text
	case text != "":
		e.options = append(e.options, name+"="+text)
	}
}

func splitCommas(items ...string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(items, " "), ",", " "))
}

// parseLine returns nil for a line that is no entry.
func parseLine(line string) *aptEntry {
	e := &aptEntry{}
	line, e.disabled = strings.CutPrefix(strings.TrimSpace(line), "#")
	line, e.comment, _ = strings.Cut(line, "#")
	words := aptWords(line)
	if len(words) < 3 || words[0] != "deb" && words[0] != "deb-src" {
		return nil
	}
	e.types, words = words[:1], words[1:]
	if rest, ok := strings.CutPrefix(strings.Join(words, " "), "["); ok {
		options, rest, _ := strings.Cut(rest, "]")
		e.options, words = aptWords(options), aptWords(rest)
	}
	if len(words) < 2 {
		return nil
	}
	e.uris, e.suites, e.components = words[:1], words[1:2], words[2:]
	return e
}

func (e *aptEntry) line() string {
	var words []string
	if e.disabled {
		words = append(words, "#")
	}
	if words = append(words, e.types[0]); len(e.options) > 0 {
		words = append(words, "["+strings.Join(e.options, " ")+"]")
	}
	words = slices.Concat(words, e.uris[:1], e.suites[:1], e.components)
	if e.comment != "" {
		words = append(words, "#"+e.comment)
	}
	return strings.Join(words, " ")
}

func parseEntries(path, text string) (entries []*aptEntry) {
	add := func(e *aptEntry, start, end int) {
		if e != nil {
			e.file, e.start, e.end = path, start, end
			entries = append(entries, e)
		}
	}
	start, offset := 0, 0
	for line := range strings.Lines(text) {
		if !isStanzas(path) {
			add(parseLine(line), offset, offset+len(line))
		} else if endsStanza(text[start:offset], line, text[offset+len(line):]) {
			add(parseStanza(text[start:offset]), start, offset)
			start = offset + len(line)
		}
		offset += len(line)
	}
	if isStanzas(path) {
		add(parseStanza(text[start:]), start, offset)
	}
	return entries
}

// covers reports whether the entry is for the same repository as the line other.
func (e *aptEntry) covers(other *aptEntry) bool {
	isTheirs := func(uri string) bool { return sameURI(uri, other.uris[0]) }
	shared := func(component string) bool { return slices.Contains(other.components, component) }
	return slices.Contains(e.types, other.types[0]) && slices.ContainsFunc(e.uris, isTheirs) && slices.Contains(e.suites, other.suites[0]) &&
		(len(other.components) == 0 || slices.ContainsFunc(e.components, shared))
}

// describe gives the entry as pkg.get_repo does, for one of its types, URIs and suites.
func (e *aptEntry) describe(kind, uri, suite string) *value.Dict {
	one := *e
	one.types, one.uris, one.suites = []string{kind}, []string{uri}, []string{suite}
	return value.NewDict().Set("file", value.String(e.file)).Set("comps", value.StringList(e.components...)).
		Set("disabled", value.Bool(e.disabled)).Set("enabled", value.Bool(!e.disabled)).
		Set("dist", value.String(suite)).Set("suites", value.StringList(e.suites...)).
		Set("type", value.String(kind)).Set("types", value.StringList(e.types...)).
		Set("uri", value.String(uri)).Set("uris", value.StringList(e.uris...)).Set("line", value.String(one.line())).
		Set("architectures", value.StringList(splitCommas(e.option("arch"))...)).Set("signedby", value.String(e.option("signed-by")))
}

// describeAs picks the type and suite of the line other, where the entry has them.
func (e *aptEntry) describeAs(other *aptEntry) *value.Dict {
	pick := func(own []string, wanted string) string { return own[max(0, slices.Index(own, wanted))] }
	return e.describe(pick(e.types, other.types[0]), pick(e.uris, other.uris[0]), pick(e.suites, other.suites[0]))
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// means reports whether two entries tell apt the same.
func (e *aptEntry) means(other *aptEntry) bool {
	return e.disabled == other.disabled && sameSet(e.types, other.types) && sameSet(e.uris, other.uris) && sameSet(e.suites, other.suites) &&
		sameSet(e.components, other.components) && sameSet(splitCommas(e.options...), splitCommas(other.options...))
}
