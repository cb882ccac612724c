package dnsutil

import (
	"slices"
	"strings"

	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/hosts"
	"pinch/internal/system/network"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type fileArgs struct {
	Path string `arg:"hostsfile=/etc/hosts" doc:"The file."`
}

type namesArgs struct {
	Names shell.CommaList `arg:"entries=None" doc:"The names, with commas between."`
}

type hostsArgs struct {
	fileArgs
	Text string `arg:"hosts=None" doc:"Its text, in place of a file."`
}

func parseHosts(c *minion.Context, a *hostsArgs) (value.Value, error) {
	text, err := textOf(c, a.Path, a.Text)
	names := value.NewDict()
	for _, entry := range network.ParseHosts(text) {
		names.Set(entry.Address, value.StringList(append(value.Strings(names.Get(entry.Address)), entry.Names...)...))
	}
	return names, err
}

// appendHosts leaves the new line unended, as Salt does.
func appendHosts(c *minion.Context, a *struct {
	fileArgs
	Address string `arg:"ip_addr=None" doc:"The address."`
	namesArgs
},
) (value.Value, error) {
	draft, err := files.NewDraft(c.Host, a.Path)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(a.Names, func(name string) bool { return hosts.File{Draft: draft}.Has(a.Address, name) })
	if len(missing) == 0 {
		return value.String("No additional hosts were added to " + a.Path), nil
	}
	if err := (hosts.Entry{Address: a.Address, Names: missing}).Check(); err != nil {
		return nil, err
	}
	text, line := draft.String(), a.Address+" "+strings.Join(missing, " ")
	return c.Answer(func(w system.Writer) error { return files.Rewrite(w, a.Path, text+textedit.LineEnd(text)+line, "") },
		value.String("The following line was added to "+a.Path+":\n"+line))
}

func removeHosts(c *minion.Context, a *struct {
	fileArgs
	namesArgs
},
) (value.Value, error) {
	draft, err := files.NewDraft(c.Host, a.Path)
	if err != nil {
		return nil, err
	}
	unwanted := func(name string) bool { return slices.Contains(a.Names, name) }
	for i, line := range slices.Backward(draft.Lines()) {
		e := hosts.Parse(line)
		if !slices.ContainsFunc(e.Names, unwanted) {
			continue
		}
		if e.Names = slices.DeleteFunc(e.Names, unwanted); len(e.Names) == 0 {
			draft.Delete(i)
		} else {
			draft.Set(i, strings.Join(strings.Fields(e.String()), " "))
		}
	}
	if !draft.Changed() {
		return value.None, nil
	}
	return c.Carry(draft, value.None)
}
