// Package dig holds the functions that ask DNS. They need no dig program, and
// each question has a deadline.
package dig

import (
	"context"
	"net"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/ipmath"
	"pinch/internal/minion"
	"pinch/internal/system/network"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return append(Under("dig"), call.Declare("dig.check_ip", "Reports whether a text is an IP address or network.", checkIP))
}

// Under returns the look-ups as part of a module of another name.
func Under(module string) []*minion.Function {
	lookups := []*minion.Function{
		call.Declare(module+".A", "Lists a name's IPv4 addresses.", addresses("ip4")),
		call.Declare(module+".AAAA", "Lists a name's IPv6 addresses.", addresses("ip6")),
		call.Declare(module+".PTR", "Lists an address's names.", texts((*net.Resolver).LookupAddr, "")),
		call.Declare(module+".TXT", "Lists a name's texts, each in quotes.", texts((*net.Resolver).LookupTXT, `"`)),
		call.Declare(module+".CNAME", "Returns the name for which a name is an alias, or an empty text.", canonical),
		call.Declare(module+".NS", "Lists a domain's name servers.", nameServers),
		call.Declare(module+".MX", "Lists a domain's mail servers, each after its priority.", mailServers),
		call.Declare(module+".SPF", "Lists the addresses and networks in a domain's SPF record.", senders),
	}
	var functions []*minion.Function
	for _, lookup := range lookups {
		functions = append(functions, lookup, lookup.Alias(strings.ToLower(lookup.Name)))
	}
	return functions
}

type server struct {
	Nameserver string `arg:"nameserver=None" doc:"The server to ask, in place of the system's."`
}

type hostArgs struct {
	Host string `arg:"host" doc:"What to look up."`
	server
}

// orEmpty turns a failure into a warning and no answers, as Salt does.
func orEmpty[T any](c *minion.Context, answer T, err error) T {
	if err != nil {
		c.Log.Warnf("DNS gave no answer: %v", err)
	}
	return answer
}

func ask[T any](c *minion.Context, s server, lookup func(*net.Resolver, context.Context, string) (T, error), name string) T {
	answer, err := network.Ask(c.Host.Context, s.Nameserver, func(ctx context.Context, r *net.Resolver) (T, error) { return lookup(r, ctx, name) })
	return orEmpty(c, answer, err)
}

func (s server) addresses(c *minion.Context, family, name string) []string {
	found, err := network.LookupIP(c.Host.Context, s.Nameserver, family, name)
	return orEmpty(c, found, err)
}

func addresses(family string) func(*minion.Context, *hostArgs) (value.Value, error) {
	return func(c *minion.Context, a *hostArgs) (value.Value, error) {
		return value.StringList(a.addresses(c, family, a.Host)...), nil
	}
}

func texts(lookup func(*net.Resolver, context.Context, string) ([]string, error), quote string) func(*minion.Context, *hostArgs) (value.Value, error) {
	return func(c *minion.Context, a *hostArgs) (value.Value, error) {
		found := value.NewList()
		for _, text := range ask(c, a.server, lookup, a.Host) {
			found.Append(value.String(quote + text + quote))
		}
		return found, nil
	}
}

func canonical(c *minion.Context, a *hostArgs) (value.Value, error) {
	name := ask(c, a.server, (*net.Resolver).LookupCNAME, a.Host)
	if strings.EqualFold(strings.TrimSuffix(name, "."), strings.TrimSuffix(a.Host, ".")) {
		name = ""
	}
	return value.String(name), nil
}

type nameServerArgs struct {
	Domain  string `arg:"domain" doc:"The domain."`
	Resolve bool   `arg:"resolve=True" doc:"Give addresses in place of names."`
	server
}

func nameServers(c *minion.Context, a *nameServerArgs) (value.Value, error) {
	var found []string
	for _, record := range ask(c, a.server, (*net.Resolver).LookupNS, a.Domain) {
		if a.Resolve {
			found = append(found, a.addresses(c, "ip4", record.Host)...)
		} else {
			found = append(found, record.Host)
		}
	}
	return value.StringList(found...), nil
}

type mailServerArgs struct {
	Domain  string `arg:"domain" doc:"The domain."`
	Resolve bool   `arg:"resolve=False" doc:"Give addresses in place of names."`
	server
}

func mailServers(c *minion.Context, a *mailServerArgs) (value.Value, error) {
	found := value.NewList()
	for _, record := range ask(c, a.server, (*net.Resolver).LookupMX, a.Domain) {
		hosts := []string{record.Host}
		if a.Resolve {
			hosts = append(a.addresses(c, "ip4", record.Host), hosts...)
		}
		found.Append(value.StringList(strconv.Itoa(int(record.Pref)), hosts[0]))
	}
	return found, nil
}

type senderArgs struct {
	Domain string       `arg:"domain" doc:"The domain."`
	_      call.Ignored `arg:"record=SPF"`
	server
}

func senders(c *minion.Context, a *senderArgs) (value.Value, error) {
	const mostLookups = 10 // The limit of RFC 7208.
	var found []string
	for domains, n := []string{a.Domain}, 0; n < min(len(domains), mostLookups); n++ {
		for _, record := range ask(c, a.server, (*net.Resolver).LookupTXT, domains[n]) {
			terms, isSPF := strings.CutPrefix(record, "v=spf1 ")
			for term := range strings.FieldsSeq(terms) {
				switch kind, target, _ := strings.Cut(strings.Replace(strings.TrimLeft(term, "+~"), "=", ":", 1), ":"); {
				case isSPF && (kind == "ip4" || kind == "ip6"):
					found = append(found, target)
				case isSPF && (kind == "include" || kind == "redirect"):
					domains = append(domains, target)
				}
			}
		}
	}
	return value.StringList(found...), nil
}

type addressArgs struct {
	Address value.Value `arg:"addr" doc:"The text."`
}

func checkIP(_ *minion.Context, a *addressArgs) (value.Value, error) {
	_, malformed := ipmath.ParseInterface(value.Str(a.Address))
	return value.Bool(malformed == nil), nil
}
