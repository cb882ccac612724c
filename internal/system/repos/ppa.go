package repos

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/value"
)

// ppa returns OWNER/NAME, or "".
func (s *Spec) ppa() string {
	if name, ok := strings.CutPrefix(s.Name, "ppa:"); ok {
		return name
	}
	return strings.TrimPrefix(s.PPA, "ppa:")
}

func (s *aptSources) findPPA(ppa string) *aptEntry {
	for _, e := range s.entries {
		if uri := strings.TrimRight(e.uris[0], "/"); slices.Contains(e.types, "deb") && strings.Contains(uri, "://ppa.") && strings.HasSuffix(uri, "/"+ppa+"/ubuntu") {
			return e
		}
	}
	return nil
}

func configurePPA(sources *aptSources, s *Spec, found *aptEntry) *Plan {
	switch {
	case sources == nil, found == nil && !s.enabled(), found != nil && found.disabled != s.enabled():
		return nil
	case found == nil:
		return &Plan{refresh: s.wantsRefresh(), before: func(w system.Writer) error {
			return run(w, "", "add-apt-repository", "--yes", "--no-update", "ppa:"+s.ppa())
		}}
	}
	toggled := *found
	toggled.disabled = !s.enabled()
	return &Plan{refresh: s.wantsRefresh(), edits: []edit{sources.replace(found, &toggled)}}
}

// privateLine is the line of a private PPA, which add-apt-repository cannot add with a password.
func (s *Spec) privateLine(h *system.Host) string {
	return "deb https://" + s.PPAAuth + "@private-ppa.launchpad.net/" + s.ppa() + "/ubuntu " + value.Str(h.Grain("oscodename")) + " main"
}

// DoomedKeys returns the IDs of the keys to remove.
func (s *Spec) DoomedKeys() ([]string, error) {
	if !s.PPAKey {
		return s.KeyIDs, nil
	}
	owner, name, ok := strings.Cut(s.ppa(), "/")
	if !ok {
		return nil, errors.New("keyid_ppa needs a PPA, as ppa:OWNER/NAME")
	}
	answer, err := s.Fetch("https://api.launchpad.net/1.0/~" + owner + "/+archive/" + name)
	if err != nil {
		return nil, err
	}
	var archive struct {
		Fingerprint string `json:"signing_key_fingerprint"`
	}
	if json.Unmarshal([]byte(answer), &archive) != nil || archive.Fingerprint == "" {
		return nil, fmt.Errorf("the answer of Launchpad names no signing key for the PPA %s", s.ppa())
	}
	return []string{archive.Fingerprint}, nil
}
