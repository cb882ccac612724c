package repos

import (
	"cmp"
	"slices"
	"strings"
)

// settle returns the line as it will be in its file.
func (s *Spec) settle(line, found *aptEntry) (*aptEntry, error) {
	wanted := line.clone()
	if found != nil && s.File == "" {
		wanted.file = found.file
	}
	if !isStanzas(wanted.file) {
		return wanted, nil
	}
	for _, known := range optionFields() {
		// A stanza keeps the fields that neither the line nor an argument speaks of.
		if found != nil && found.file == wanted.file && !slices.Contains([]string{"arch", "signed-by", "trusted"}, known.option) {
			wanted.setOption(known.option, cmp.Or(wanted.option(known.option), found.option(known.option)))
		}
	}
	return wanted, wanted.checkFields()
}

// ownsStanza reports whether the state speaks for a whole stanza, as in Salt. It does not if
// it switches one entry on or off, or moves it, unless its arguments describe a stanza.
func (s *Spec) ownsStanza(wanted, found *aptEntry) bool {
	inPlace := found != nil && found.file == wanted.file && found.disabled == wanted.disabled && found.covers(wanted)
	return inPlace || s.CleanFile || len(s.Types)+len(s.URIs)+len(s.Suites) > 0
}

// widen gives a stanza the several types, URIs and suites that the arguments or its old self have.
func (s *Spec) widen(wanted, found *aptEntry) *aptEntry {
	if !isStanzas(wanted.file) {
		return wanted
	}
	whole := wanted.clone()
	if found != nil && found.file == whole.file && found.covers(whole) {
		whole.types, whole.uris, whole.suites = found.types, found.uris, found.suites
	}
	for field, given := range map[*[]string][]string{&whole.types: s.Types, &whole.uris: s.URIs, &whole.suites: s.Suites} {
		if len(given) > 0 {
			*field = given
		}
	}
	return whole
}

func (s *aptSources) place(spec *Spec, wanted, found *aptEntry) []edit {
	if found != nil && spec.Comments == nil && wanted.comment == "" {
		wanted.comment = found.comment
	}
	kept := s.texts[wanted.file]
	if spec.CleanFile {
		kept = ""
	}
	switch {
	case found == nil, found.file == wanted.file && spec.CleanFile:
		return []edit{appendEntry(kept, wanted)}
	case found.file != wanted.file:
		return []edit{appendEntry(kept, wanted), s.replace(found, spec.bystanders(wanted, found)...)}
	case spec.ownsStanza(wanted, found):
		return []edit{s.replace(found, wanted)}
	}
	return []edit{s.replace(found, append(spec.bystanders(wanted, found), wanted)...)}
}

// bystanders returns the entries of the stanza found that are not the state's to change.
func (s *Spec) bystanders(wanted, found *aptEntry) []*aptEntry {
	if !isStanzas(found.file) {
		return nil
	}
	taken := *wanted
	if named := s.named(); named != nil && !found.covers(wanted) { // An argument such as dist moves the entry.
		taken = *named
	}
	if wanted.disabled == found.disabled { // Then the state lists all components, and does not switch some on or off.
		taken.components = nil
	}
	rest := found.less(&taken)
	for _, e := range rest {
		if !e.disabled && !wanted.disabled && len(e.uris) == 1 && len(e.suites) == 1 && sameURI(e.uris[0], wanted.uris[0]) && e.suites[0] == wanted.suites[0] {
			e.takeReleaseOptions(wanted)
		}
	}
	return rest
}

func (e *aptEntry) takeReleaseOptions(other *aptEntry) {
	for _, known := range optionFields() {
		if known.ofRelease {
			e.setOption(known.option, other.option(known.option))
		}
	}
}

// less returns what is left of an entry without other, which it covers. A stanza stands for every
// combination of its URIs, suites, types and components, so the rest may take one stanza for each of the four.
func (e *aptEntry) less(other *aptEntry) (rest []*aptEntry) {
	shared := e.clone()
	split := func(own *[]string, theirs []string, same func(a, b string) bool) {
		var inside, outside []string
		for _, item := range *own {
			if len(theirs) == 0 || slices.ContainsFunc(theirs, func(their string) bool { return same(item, their) }) {
				inside = append(inside, item)
			} else {
				outside = append(outside, item)
			}
		}
		if *own = outside; len(outside) > 0 {
			rest = append(rest, shared.clone())
		}
		*own = inside
	}
	equal := func(a, b string) bool { return a == b }
	split(&shared.uris, other.uris, sameURI)
	split(&shared.suites, other.suites, equal)
	split(&shared.types, other.types, equal)
	split(&shared.components, other.components, equal)
	return rest
}

func sameURI(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }
