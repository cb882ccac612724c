package packages

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func (s *System) apt(ability string) (*apt, error) {
	if a, ok := s.Manager.(*apt); ok {
		return a, nil
	}
	return nil, errors.New("only apt can " + ability)
}

// Unneeded lists the packages that came as dependencies, and that nothing depends on now.
func (s *System) Unneeded(h *system.Host) (names []string, err error) {
	a, err := s.apt("tell which packages are no longer needed")
	if err != nil {
		return nil, err
	}
	output, err := process.Output(a.ask(h, "apt-get", "--simulate", "autoremove"))
	for _, words := range rows(output, 2) {
		if words[0] == "Remv" {
			names = append(names, words[1])
		}
	}
	slices.Sort(names)
	return names, err
}

// Records returns the fields of each version on offer of the packages that match.
func (s *System) Records(h *system.Host, patterns []string) (records []*value.Dict, err error) {
	a, err := s.apt("show the records of packages")
	if err != nil {
		return nil, err
	}
	result, err := a.ask(h, append([]string{"apt-cache", "show", "--"}, patterns...)...)
	for stanza := range strings.SplitSeq(result.Stdout, "\n\n") {
		record := value.NewDict()
		for _, line := range program.Lines(stanza) {
			if name, text, ok := strings.Cut(line, ": "); ok && line[0] != ' ' {
				record.Set(name, value.String(text))
			}
		}
		if record.Has("Package") {
			records = append(records, record)
		}
	}
	return records, err
}

// Selections says of each package what dpkg is to do with it: install, hold, deinstall or purge.
func (s *System) Selections(h *system.Host) (map[string]string, error) {
	a, err := s.apt("tell dpkg's selections")
	if err != nil {
		return nil, err
	}
	output, err := process.Output(a.ask(h, "dpkg", "--get-selections"))
	selections := map[string]string{}
	for _, words := range rows(output, 2) {
		selections[words[0]] = words[1]
	}
	return selections, err
}

// CheckSelections refuses what dpkg would stop at, half way through the list.
func CheckSelections(selections map[string]string) error {
	wellFormed := regexp.MustCompile(`^[[:alnum:]][[:alnum:]+._-]*(:[[:alnum:]][[:alnum:]-]*)?$`)
	for _, name := range slices.Sorted(maps.Keys(selections)) {
		if CheckName(name) != nil || !wellFormed.MatchString(name) {
			return notAName(name)
		}
		if !slices.Contains([]string{"install", "hold", "deinstall", "purge", "unknown"}, strings.ToLower(selections[name])) {
			return fmt.Errorf("the selection '%s' of %s is not install, hold, deinstall or purge", selections[name], name)
		}
	}
	return nil
}

// Select changes selections. With reset, all other packages that are not essential are to be removed.
func (s *System) Select(w system.Writer, selections map[string]string, reset bool) error {
	a, err := s.apt("change dpkg's selections")
	if err = cmp.Or(err, CheckSelections(selections)); err == nil && reset {
		err = a.run(w, &Options{}, "dpkg", "--clear-selections")
	}
	if err != nil {
		return err
	}
	var lines string
	for name, selection := range selections {
		lines += name + " " + selection + "\n"
	}
	return a.feed(w, lines, "dpkg", "--set-selections")
}
