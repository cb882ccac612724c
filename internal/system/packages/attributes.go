package packages

import (
	"slices"
	"strconv"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Attributes describes each installed version of every package by its version, its architecture and
// the wanted attributes. It is nil if none are wanted, or if the packages are not RPMs.
func (s *System) Attributes(h *system.Host, wanted []string) (*value.Dict, error) {
	r, ok := s.Manager.(interface {
		attributes(h *system.Host, wanted []string) (*value.Dict, error)
	})
	if !ok || len(wanted) == 0 {
		return nil, nil
	}
	return r.attributes(h, wanted)
}

func (r *rpm) attributes(h *system.Host, wanted []string) (*value.Dict, error) {
	output, err := process.Output(r.ask(h, "rpm", "--query", "--all", "--nodigest", "--nosignature",
		`--queryformat=%{NAME} %{VERSION} %{ARCH} %{EPOCH} %{RELEASE} %{INSTALLTIME}\n`))
	table := slices.DeleteFunc(rows(output, 6), func(words []string) bool { return words[0] == "gpg-pubkey" })
	slices.SortFunc(table, slices.Compare)
	all := value.NewDict()
	for _, words := range table {
		one := value.NewDict().Set("version", value.String(words[1])).Set("arch", value.String(words[2]))
		add := func(name string, v value.Value) {
			if slices.Contains(wanted, name) || slices.Contains(wanted, "all") {
				one.Set(name, v)
			}
		}
		if add("epoch", value.None); words[3] != "(none)" && words[3] != "0" {
			add("epoch", value.String(words[3]))
		}
		add("release", value.String(words[4]))
		if seconds, err := strconv.ParseInt(words[5], 10, 64); err == nil {
			add("install_date", value.String(time.Unix(seconds, 0).UTC().Format(time.RFC3339)))
			add("install_date_time_t", value.Int(seconds))
		}
		all.Set(words[0], value.NewList(append(value.Items(all.Get(words[0])), one)...))
	}
	return all, err
}
