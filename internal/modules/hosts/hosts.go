// Package hosts holds the execution functions for /etc/hosts.
package hosts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/hosts"
	"pinch/internal/value"
)

// Functions returns the hosts module.
func Functions() []*minion.Function {
	return []*minion.Function{
		declare("hosts.list_hosts", "Gives the names of each address, and the comment lines.", list),
		declare("hosts.get_ip", "Gives the first address of a name, or ''.", func(f hosts.File, a *nameArgs) (value.Value, error) {
			return value.String(cmp.Or(f.Addresses(a.Name)...)), nil
		}),
		declare("hosts.get_alias", "Gives the names of an address.", func(f hosts.File, a *addressArgs) (value.Value, error) {
			return value.StringList(f.Get(a.Address).Names...), nil
		}),
		declare("hosts.has_pair", "Tells whether an address has these names.", func(f hosts.File, a *pairArgs) (value.Value, error) {
			return value.Bool(!slices.ContainsFunc(a.Names, func(name string) bool { return !f.Has(a.Address, name) })), nil
		}),
		declare("hosts.add_host", "Gives an address one more name.", func(f hosts.File, a *pairArgs) (value.Value, error) {
			return value.True, f.Add(a.Address, strings.Join(a.Names, " "))
		}),
		declare("hosts.rm_host", "Takes a name from an address.", remove),
		declare("hosts.set_host", "Gives an address exactly these names.", func(f hosts.File, a *setArgs) (value.Value, error) {
			return value.True, f.Set(hosts.Entry{Address: a.Address, Comment: a.Comment, Names: strings.Fields(strings.Join(a.Names, " "))})
		}),
		declare("hosts.set_comment", "Sets the comment of an address, if the file has it.", setComment),
	}
}

func declare[A any](name, doc string, use func(hosts.File, A) (value.Value, error)) *minion.Function {
	open := func(c *minion.Context, _ A) (hosts.File, error) { return hosts.Open(c.Host, c.Option) }
	return minion.DeclareEdit(name, doc, open, use)
}

type (
	nameArgs struct {
		Name string `arg:"host" doc:"The name."`
	}
	addressArgs struct {
		Address string `arg:"ip" doc:"The address."`
	}
	pairArgs struct {
		addressArgs
		Names []string `arg:"alias" doc:"The name."`
	}
	setArgs struct {
		pairArgs
		Comment string `arg:"comment=None" doc:"A comment on the line."`
	}
	commentArgs struct {
		addressArgs
		Comment string `arg:"comment" doc:"The comment."`
	}
)

func list(f hosts.File, _ *call.NoArgs) (value.Value, error) {
	all, comments := value.NewDict(), 0
	for _, line := range f.Lines() {
		if address := hosts.Parse(line).Address; address != "" {
			e := f.Get(address)
			if all.Set(address, value.NewDict().Set("aliases", value.StringList(e.Names...))); e.Comment != "" {
				all.Dict(address).Set("comment", value.String(e.Comment))
			}
		} else if line = strings.TrimSpace(line); line != "" {
			all.Set("comment-"+strconv.Itoa(comments), value.StringList(line))
			comments++
		}
	}
	return all, nil
}

func remove(f hosts.File, a *pairArgs) (value.Value, error) {
	for _, name := range a.Names {
		f.Remove(a.Address, name)
	}
	return value.True, nil
}

func setComment(f hosts.File, a *commentArgs) (value.Value, error) {
	e := f.Get(a.Address)
	e.Comment = a.Comment
	return value.Bool(len(e.Names) > 0), f.Set(e)
}
