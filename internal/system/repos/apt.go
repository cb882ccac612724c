package repos

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

type apt struct{}

func (apt) Strays(s *Spec) []string { return keysOf(s.Settings) }

func (apt) List(h *system.Host) (*value.Dict, error) {
	sources, err := readSources(h, "")
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, e := range sources.entries {
		for _, uri := range e.uris {
			for _, suite := range e.suites {
				for _, kind := range e.types {
					all.Set(uri, value.NewList(append(value.Items(all.Get(uri)), e.describe(kind, uri, suite))...))
				}
			}
		}
	}
	return all, nil
}

// locate returns the line that a spec asks for, and the entry that there is for it, or nil.
func locate(h *system.Host, s *Spec) (sources *aptSources, wanted, found *aptEntry, err error) {
	if sources, err = readSources(h, s.File); err != nil {
		return nil, nil, nil, err
	}
	if s.ppa() != "" && s.PPAAuth != "" {
		private := *s
		private.Name, private.PPA = s.privateLine(h), ""
		return locate(h, &private)
	}
	if ppa := s.ppa(); ppa != "" {
		found = sources.findPPA(ppa)
		return sources, found, found, nil
	}
	named := s.named()
	if named == nil || strings.Contains(strings.TrimSpace(s.Name), "\n") {
		return nil, nil, nil, errors.New("the name must be one line of sources.list, such as 'deb URI SUITE COMPONENT'")
	}
	wanted = s.refine(*named)
	return sources, wanted, cmp.Or(sources.find(wanted), sources.find(named)), nil
}

// named is the entry that the name spells. Only a folder on this host is likely to mean an odd space.
func (s *Spec) named() *aptEntry {
	if e := parseLine(withPlainSpaces(s.Name)); e != nil && !strings.HasPrefix(e.uris[0], "http") {
		return e
	}
	return parseLine(plainSpaces(s.Name))
}

// refine applies the other arguments to the line in the name.
func (s *Spec) refine(e aptEntry) *aptEntry {
	e.options = slices.Clone(e.options)
	e.file, e.disabled = cmp.Or(s.File, aptMainFile), !s.enabled()
	e.uris, e.suites = []string{cmp.Or(s.URI, e.uris[0])}, []string{cmp.Or(s.Dist, e.suites[0])}
	if s.Comps != nil {
		e.components = splitCommas(s.Comps...)
	}
	if s.Architectures != nil {
		e.setOption("arch", strings.Join(splitCommas(s.Architectures...), ","))
	}
	e.setOption("signed-by", cmp.Or(e.option("signed-by"), s.SignedBy))
	if s.Trusted != nil && *s.Trusted {
		e.setOption("trusted", "yes")
	} else if s.Trusted != nil || e.option("trusted") == "no" {
		e.setOption("trusted", "")
	}
	if s.Comments != nil {
		e.comment = strings.Join(strings.Fields(strings.Join(s.Comments, " ")), " ")
	}
	return &e
}

func (apt) Get(h *system.Host, s *Spec) (*value.Dict, error) {
	_, wanted, found, err := locate(h, s)
	if found == nil {
		return nil, err
	}
	return found.describeAs(wanted), nil
}

func (apt) Configure(h *system.Host, s *Spec) (*Plan, error) {
	if err := s.checkApt(); err != nil {
		return nil, err
	}
	sources, line, found, err := locate(h, s)
	if err != nil || s.ppa() != "" && s.PPAAuth == "" {
		return configurePPA(sources, s, found), err
	}
	wanted, err := s.settle(line, found)
	if err != nil {
		return nil, err
	}
	warnIfUnread(h, wanted.file)
	whole := s.widen(wanted, found)
	if s.ownsStanza(wanted, found) {
		wanted = whole
	}
	keyring := wanted.option("signed-by")
	crowded := s.CleanFile && slices.ContainsFunc(sources.entries, func(e *aptEntry) bool { return e.file == s.File && e != found && !e.disabled })
	lacksKey := s.hasKey() && filepath.IsAbs(keyring) && !files.Exists(h, keyring)
	commented := s.Comments == nil || found == nil || isStanzas(found.file) || strings.TrimSpace(found.comment) == wanted.comment
	var repeats []edit
	if s.Consolidate && found != nil {
		repeats = sources.takeOut(wanted, found)
	}
	if found != nil && found.means(whole) && commented && !crowded && !lacksKey && repeats == nil && !sources.flawed[found.file] {
		return nil, nil
	}
	if found != nil && found.means(whole) { // There is no reason to split it.
		wanted = whole
	}
	plan := &Plan{refresh: s.wantsRefresh(), edits: append(repeats, sources.place(s, wanted, found)...)}
	if s.hasKey() {
		plan.before = func(w system.Writer) error { return s.importKey(w, keyring, wanted.file) }
	}
	if found != nil {
		plan.Changes = differences(found.describeAs(line), whole.describeAs(line))
		plan.Changes.Delete("enabled")
	}
	return plan, nil
}

func (s *Spec) checkApt() error {
	switch ending := filepath.Ext(s.File); {
	case s.CleanFile && s.File == "":
		return errors.New("clean_file needs the argument file")
	case s.File != "" && !filepath.IsAbs(s.File):
		return fmt.Errorf("the file %s is not an absolute path", s.File)
	case filepath.Dir(s.File) == aptFolder && ending != ".list" && ending != ".sources":
		return fmt.Errorf("apt would not read %s, since it does not end in .list or .sources", s.File)
	case s.KeyURL != "" && s.KeyText != "", len(s.KeyIDs) > 0 && s.KeyURL+s.KeyText != "":
		return errors.New("only one of key_url, key_text and keyid is allowed")
	case len(s.KeyIDs) > 0 && s.KeyServer == "":
		return errors.New("keyid needs the argument keyserver")
	case strings.HasPrefix(s.KeyURL, "http:") && !s.InsecureKey:
		return errors.New("key_url is plain http, and allow_insecure_key is False")
	}
	return nil
}

func (apt) Remove(h *system.Host, s *Spec) (*Plan, error) {
	if s.ppa() == "" && s.named() == nil { // Trees name repositories of any manager here.
		return nil, nil
	}
	sources, wanted, found, err := locate(h, s)
	if found == nil {
		return nil, err
	}
	plan := &Plan{refresh: s.wantsRefresh(), edits: sources.takeOut(wanted, nil)}
	if plan.edits == nil {
		return nil, nil
	}
	if len(s.KeyIDs) > 0 || s.PPAKey {
		plan.after = s.deleteKeys
	}
	plan.Farewell = aptFarewell(s.Name, plan.edits)
	return plan, nil
}

// aptFarewell says what became of each file, given the edits of takeOut.
func aptFarewell(name string, edits []edit) value.Value {
	var said []string
	for i, e := range slices.Backward(edits) {
		switch {
		case i+1 < len(edits) && edits[i+1].path == e.path: // A later edit decides.
		case e.remove:
			said = append(said, "File "+e.path+" containing repo '"+name+"' has been removed.")
		default:
			said = append(said, "Repo '"+name+"' has been removed from "+e.path+".\n")
		}
	}
	return value.String(strings.Join(said, ""))
}

// takeOut removes a line from every entry that has it, but for spared, which may be nil.
func (s *aptSources) takeOut(line, spared *aptEntry) (edits []edit) {
	// From the last to the first, so that the offsets of the others stay true.
	for _, e := range slices.Backward(s.entries) {
		if e == spared || spared != nil && e.disabled || !e.covers(line) || !sameSet(splitCommas(e.option("arch")), splitCommas(line.option("arch"))) {
			continue
		}
		change := s.replace(e, e.less(line)...)
		if shift := len(change.text) - len(s.texts[e.file]); spared != nil && spared.file == e.file && spared.start > e.start {
			spared.start, spared.end = spared.start+shift, spared.end+shift
		}
		s.texts[e.file], edits = change.text, append(edits, change)
	}
	return edits
}
