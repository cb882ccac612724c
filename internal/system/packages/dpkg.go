package packages

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// dpkgStatus is dpkg's database.
type dpkgStatus struct {
	Inventory
	architecture string
	held         []string
	// provides holds the Provides fields of the installed packages.
	provides []string
	entries  []dpkgEntry
}

// ReadAhead loads dpkg's database, if there is one, and leaves a fault for the next reader to report.
func ReadAhead(h *system.Host) { _, _ = readDpkg(h) }

type dpkgEntry struct{ name, status, version, architecture, provides string }

func parseDpkg(data []byte) *dpkgStatus { return newDpkgStatus(parseDpkgEntries(data)) }

func parseDpkgEntries(data []byte) []dpkgEntry {
	entries := make([]dpkgEntry, 0, len(data)/800)
	for line := range bytes.Lines(data) {
		if first := line[0]; first != 'P' && first != 'S' && first != 'V' && first != 'A' {
			continue
		}
		field, text, _ := bytes.Cut(line, []byte(":"))
		if string(field) == "Package" || len(entries) == 0 {
			entries = append(entries, dpkgEntry{})
		}
		switch e, text := &entries[len(entries)-1], bytes.TrimSpace(text); string(field) {
		case "Package":
			e.name = string(text)
		case "Status":
			e.status = string(text)
		case "Version":
			e.version = string(text)
		case "Provides":
			e.provides = string(text)
		case "Architecture":
			e.architecture = string(text)
		}
	}
	return entries
}

func newDpkgStatus(entries []dpkgEntry) *dpkgStatus {
	db := &dpkgStatus{entries: entries}
	for _, e := range entries {
		if e.name == "dpkg" && e.architecture != "" {
			db.architecture = e.architecture
		}
	}
	db.Inventory = Inventory{make(map[string][]string, len(entries)), map[string][]string{}, map[string][]string{}, map[string][]string{}}
	for _, e := range entries {
		db.add(e)
	}
	return db
}

// nameOf adds a foreign architecture to an entry's name.
func (db *dpkgStatus) nameOf(e dpkgEntry) string {
	if e.architecture != "all" && e.architecture != db.architecture && e.architecture != "" {
		return e.name + ":" + e.architecture
	}
	return e.name
}

// add counts a package that dpkg left half done as neither installed nor removed.
func (db *dpkgStatus) add(e dpkgEntry) {
	e.name = db.nameOf(e)
	if strings.HasPrefix(e.status, "hold ") {
		db.held = append(db.held, e.name)
	}
	switch e.status[strings.LastIndexByte(e.status, ' ')+1:] {
	case "installed", "triggers-awaited", "triggers-pending":
		db.Installed[e.name] = []string{e.version}
		if strings.HasPrefix(e.status, "purge ") {
			db.Doomed[e.name] = db.Installed[e.name]
		}
		if e.provides != "" {
			db.provides = append(db.provides, e.provides)
		}
	case "config-files":
		db.Remnants[e.name] = []string{e.version}
	case "half-installed", "unpacked", "half-configured":
		db.Broken[e.name] = []string{e.version}
	}
}

func (*apt) Compare(a, b string) int { return compareWith(compareDebian, a, b) }

func (*apt) Normalize(h *system.Host, name string) string {
	bare, architecture, ok := strings.Cut(name, ":")
	if !ok {
		return name
	}
	if db, err := readDpkg(h); err == nil && slices.Contains([]string{db.architecture, "all", "any"}, architecture) {
		return bare
	}
	return name
}

func (*apt) Inventory(h *system.Host) (*Inventory, error) {
	db, err := readDpkg(h)
	if err != nil {
		return nil, err
	}
	return &db.Inventory, nil
}

func (*apt) Provided(h *system.Host, name string) (bool, error) {
	db, err := readDpkg(h)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(db.provides, func(field string) bool {
		return slices.Contains(strings.FieldsFunc(field, func(r rune) bool { return r == ',' || r == ' ' }), name)
	}), nil
}

func (*apt) holds(h *system.Host) ([]string, error) {
	db, err := readDpkg(h)
	if err != nil {
		return nil, err
	}
	return db.held, nil
}

func (a *apt) Inspect(h *system.Host, file string) (Target, error) {
	output, err := process.Output(a.ask(h, "dpkg-deb", "--show", "--showformat=${Package} ${Version}", "--", file))
	return inspected(output, err)
}

// inspected reads "NAME VERSION".
func inspected(output string, err error) (Target, error) {
	if table := rows(output, 2); err == nil && len(table) > 0 {
		return Target{Name: table[0][0], Version: table[0][1]}, nil
	}
	if err == nil {
		err = errors.New("it has no name and version")
	}
	return Target{}, err
}

func (a *apt) Owner(h *system.Host, path string) (string, error) {
	result, err := a.ask(h, "dpkg-query", "--search", "--", path)
	for _, line := range program.Lines(result.Stdout) {
		if name, _, _ := strings.Cut(line, ":"); !strings.Contains(name, "diversion ") {
			return name, err
		}
	}
	return "", err
}

func (a *apt) Files(h *system.Host, name string) ([]string, error) {
	output, err := process.Output(a.ask(h, "dpkg-query", "--listfiles", "--", name))
	return program.Lines(output), err
}
