package repos

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/textedit"
)

// optionField is an option of a line, and the field that a stanza has for it.
type optionField struct {
	option, field string
	// isList says that a line has commas where the stanza has spaces.
	isList bool
	// ofRelease says that apt refuses entries of one URI and suite that differ in it.
	ofRelease bool
}

func optionFields() []optionField {
	var all []optionField
	list := func(option, field string) {
		for _, suffix := range [][2]string{{"", ""}, {"+", "-Add"}, {"-", "-Remove"}} {
			all = append(all, optionField{option: option + suffix[0], field: field + suffix[1], isList: true})
		}
	}
	list("arch", "Architectures")
	list("lang", "Languages")
	list("target", "Targets")
	for _, field := range []string{"PDiffs", "By-Hash", "Snapshot"} {
		all = append(all, optionField{option: strings.ToLower(field), field: field})
	}
	for _, field := range []string{
		"Signed-By", "Trusted", "Allow-Insecure", "Allow-Weak", "Allow-Downgrade-To-Insecure",
		"Check-Valid-Until", "Valid-Until-Min", "Valid-Until-Max", "Check-Date", "Date-Max-Future", "InRelease-Path",
	} {
		all = append(all, optionField{option: strings.ToLower(field), field: field, ofRelease: true})
	}
	return all
}

// checkFields refuses an option that a stanza cannot hold.
func (e *aptEntry) checkFields() error {
	for _, option := range e.options {
		if !slices.ContainsFunc(optionFields(), func(f optionField) bool { return strings.HasPrefix(option, f.option+"=") }) {
			return fmt.Errorf("the option %s has no field in a .sources file such as %s", option, e.file)
		}
	}
	return nil
}

// endsStanza follows apt, for which a line of spaces among the fields goes on with the stanza.
// Between two whole stanzas it was meant to part them, and an edit must not take them for one.
func endsStanza(before, line, after string) bool {
	if !isSpaces(line) {
		return isEmpty(line)
	}
	head, tail := stanzaFields(before), stanzaFields(nextParagraph(after))
	return len(head) == 0 || len(tail) == 0 || head["types"] != "" && tail["types"] != ""
}

// nextParagraph returns the text up to an empty line, or up to a line of spaces that follows a field.
func nextParagraph(text string) string {
	end, hasField := 0, false
	for line := range strings.Lines(text) {
		if isEmpty(line) || hasField && isSpaces(line) {
			break
		}
		end, hasField = end+len(line), hasField || !isSpaces(line) && line[0] != '#'
	}
	return text[:end]
}

func isEmpty(line string) bool { return strings.TrimRight(line, "\r\n") == "" }

func isSpaces(line string) bool { return strings.TrimSpace(line) == "" && !isEmpty(line) }

// stanzaFields maps each field of a stanza, in lower case, to its value.
func stanzaFields(stanza string) map[string]string {
	fields, name := map[string]string{}, ""
	for line := range strings.Lines(stanza) {
		switch key, text, isField := strings.Cut(line, ":"); line[0] {
		case '#':
		case ' ', '\t':
			if !isSpaces(line) {
				fields[name] += "\n" + strings.TrimRight(line, "\r\n")
			}
		default:
			if name = strings.ToLower(strings.TrimSpace(key)); !isField {
				name = ""
			}
			fields[name] = strings.TrimSpace(text)
		}
	}
	return fields
}

func parseStanza(stanza string) *aptEntry {
	f := stanzaFields(stanza)
	e := &aptEntry{
		types: strings.Fields(f["types"]), uris: aptWords(f["uris"]), suites: strings.Fields(f["suites"]), components: strings.Fields(f["components"]),
		disabled: slices.Contains([]string{"no", "false", "off", "0", "disable", "without"}, strings.ToLower(f["enabled"])),
	}
	if len(e.types) == 0 || len(e.uris) == 0 || len(e.suites) == 0 {
		return nil
	}
	for _, known := range optionFields() {
		text := f[strings.ToLower(known.field)]
		if known.isList {
			text = strings.Join(strings.Fields(text), ",")
		}
		e.setOption(known.option, text)
	}
	return e
}

// stanza writes the entry over an old stanza, which may be empty.
func (e *aptEntry) stanza(old string) string {
	enabled := ""
	if e.disabled {
		enabled = "no"
	}
	if old == "" && e.comment != "" {
		old = "#" + e.comment + "\n"
	}
	for _, field := range [][2]string{
		{"Types", strings.Join(e.types, " ")}, {"URIs", strings.Join(e.uris, " ")}, {"Suites", strings.Join(e.suites, " ")},
		{"Components", strings.Join(e.components, " ")}, {"Trusted", e.option("trusted")}, {"Enabled", enabled},
		{"Signed-By", e.option("signed-by")},
	} {
		old = setField(old, field[0], field[1])
	}
	for _, known := range optionFields() {
		text := e.option(known.option)
		if known.isList {
			text = strings.Join(splitCommas(text), " ")
		}
		old = setField(old, known.field, text)
	}
	return old
}

// setField removes a field whose text is empty.
func setField(stanza, name, text string) string {
	if stanzaFields(stanza)[strings.ToLower(name)] == text {
		return stanza
	}
	lines := textedit.Lines(endLine(stanza))
	start := len(lines)
	for i, line := range lines { // Of a field that comes twice, the last counts.
		if key, _, isField := strings.Cut(line, ":"); isField && strings.EqualFold(strings.TrimRight(key, " \t"), name) {
			start = i
		}
	}
	if start == len(lines) {
		lines = append(lines, "")
	}
	// Comments may stand among the lines that continue the field, and they stay.
	for next := start + 1; next < len(lines) && strings.ContainsAny(lines[next][:1], " \t#"); {
		if lines[next][0] == '#' {
			next++
		} else {
			lines = slices.Delete(lines, next, next+1)
		}
	}
	if text == "" {
		return setField(strings.Join(slices.Delete(lines, start, start+1), ""), name, "")
	}
	if lines[start] = name + ": " + text + "\n"; strings.Contains(stanza, "\r\n") {
		lines[start] = strings.ReplaceAll(lines[start], "\n", "\r\n")
	}
	return strings.Join(lines, "")
}
