package pip

import (
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Offered gives the versions of a package that the index has, newest first.
func (s Site) Offered(h *system.Host, index Index, name string) ([]string, error) {
	if err := program.Operands(name); err != nil {
		return nil, err
	}
	output, err := index.reach(s.pip(h).With("index", "versions")).Output(h, name)
	if err != nil && strings.Contains(err.Error(), "No matching distribution") {
		err = nil
	}
	_, offered, _ := strings.Cut(output, "Available versions: ")
	offered, _, _ = strings.Cut(offered, "\n")
	return strings.Fields(strings.ReplaceAll(offered, ",", "")), err
}

// IsNewest reports whether the index is sure to have nothing newer that meets a requirement.
func (s Site) IsNewest(h *system.Host, index Index, r Requirement, version string) bool {
	offered, _ := s.Offered(h, index, r.Name) // If this fails, the install says why.
	i := slices.IndexFunc(offered, r.MetBy)
	return i >= 0 && meets(version, ">="+offered[i])
}

// Outdated gives the newest version of each package that has a newer one, as "2.0 [wheel]".
func (s Site) Outdated(h *system.Host) (*value.Dict, error) {
	packages, err := s.list(h, "--outdated")
	newest := value.NewDict()
	for _, p := range packages {
		newest.Set(p.Name, value.String(p.Latest+" ["+p.Kind+"]"))
	}
	return newest, err
}

// TakeNewest installs the newest versions, of what Outdated gave, that can live together, and gives the report of pip.upgrade.
func (s Site) TakeNewest(w system.Writer, outdated *value.Dict) (*value.Dict, error) {
	names := value.Strings(value.NewList(outdated.Keys()...))
	before, err := s.List(w.Host(), "")
	if err == nil && len(names) > 0 {
		_, _, err = s.Install(w, &Options{Upgrade: true}, names, nil)
	}
	if err != nil {
		return nil, err
	}
	after, err := s.List(w.Host(), "")
	changes := value.NewDict()
	for name, version := range after.All() {
		if old := value.String(before.Text(value.Str(name))); version != value.Value(old) {
			changes.Put(name, value.NewDict().Set("old", old).Set("new", version))
		}
	}
	return value.NewDict().Set("changes", changes).Set("result", value.True).Set("comment", value.String("")), err
}
