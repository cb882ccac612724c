// Package network reads the host's names, addresses and routes, and asks DNS
// within a deadline.
package network

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"
)

// HostsEntry is one line of a hosts file.
type HostsEntry struct {
	Address string
	Names   []string
}

// ParseHosts reads the text of a hosts file.
func ParseHosts(text string) []HostsEntry {
	var entries []HostsEntry
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 {
			entries = append(entries, HostsEntry{fields[0], fields[1:]})
		}
	}
	return entries
}

// Hostname returns the kernel's name for the host.
func Hostname() string {
	name, _ := os.Hostname() // It cannot fail where uname works.
	return cmp.Or(name, "localhost")
}

// FQDN returns the host's canonical name, from its hostname and /etc/hosts alone.
func FQDN() string {
	hosts, _ := os.ReadFile("/etc/hosts") // Without the file, the hostname is all there is.
	return canonicalName(Hostname(), ParseHosts(string(hosts)))
}

func canonicalName(hostname string, hosts []HostsEntry) string {
	if strings.Contains(hostname, ".") {
		return hostname
	}
	for _, entry := range hosts {
		if !slices.ContainsFunc(entry.Names, func(name string) bool { return strings.EqualFold(name, hostname) }) {
			continue
		}
		for _, name := range entry.Names {
			if strings.Contains(name, ".") && (!strings.HasPrefix(name, "localhost") || hostname == "localhost") {
				return name
			}
		}
	}
	return hostname
}

// LookupTimeout bounds each question to DNS.
const LookupTimeout = 3 * time.Second

// Ask puts one question to a name server, "" for the system's. A name that
// does not exist gives an empty answer and no error.
func Ask[T any](ctx context.Context, nameserver string, question func(context.Context, *net.Resolver) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, LookupTimeout)
	defer cancel()
	resolver := &net.Resolver{PreferGo: true}
	if nameserver != "" {
		resolver.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(nameserver, "53"))
		}
	}
	answer, err := question(ctx, resolver)
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
		return answer, nil
	}
	if _, noneOfThatFamily := errors.AsType[*net.AddrError](err); noneOfThatFamily {
		return answer, nil
	}
	return answer, err
}

// LookupIP returns a name's addresses of a family, "ip4" or "ip6".
func LookupIP(ctx context.Context, nameserver, family, name string) ([]string, error) {
	found, err := Ask(ctx, nameserver, func(ctx context.Context, r *net.Resolver) ([]netip.Addr, error) {
		return r.LookupNetIP(ctx, family, name)
	})
	var addresses []string
	for _, address := range found {
		if text := address.Unmap().String(); !slices.Contains(addresses, text) {
			addresses = append(addresses, text)
		}
	}
	return addresses, err
}

// ReverseNames returns the names of the host's own addresses, sorted. It does
// not ask about loopback and link-local ones, which no server knows.
func ReverseNames(ctx context.Context, interfaces []Interface) []string {
	ctx, cancel := context.WithTimeout(ctx, LookupTimeout)
	defer cancel()
	var names []string
	for _, address := range Addresses(interfaces, netip.Addr.IsGlobalUnicast) {
		// An address with no name, or no answer in time, adds none.
		found, _ := Ask(ctx, "", func(ctx context.Context, r *net.Resolver) ([]string, error) { return r.LookupAddr(ctx, address) })
		for _, name := range found {
			if name = strings.TrimSuffix(name, "."); strings.Contains(name, ".") {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
