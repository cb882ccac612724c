package filters

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/ipmath"
	"pinch/internal/value"
	"pinch/render/jinja"
)

func networkFilters() []*jinja.Filter {
	return []*jinja.Filter{
		addressTest("is_ip", "an IP", 0), addressTest("is_ipv4", "an IPv4", 4), addressTest("is_ipv6", "an IPv6", 6),
		addressFilter("ipaddr", "IP", 0), addressFilter("ipv4", "IPv4", 4), addressFilter("ipv6", "IPv6", 6),
		networkFilter("ip_host", "Each address with its prefix length.", func(p netip.Prefix) (value.Value, error) {
			return value.String(ipmath.Format(p.Addr()) + "/" + strconv.Itoa(p.Bits())), nil
		}),
		networkFilter("network_hosts", "The hosts of each network.", func(p netip.Prefix) (value.Value, error) {
			hosts, err := ipmath.Hosts(p)
			return value.StringList(hosts...), err
		}),
		networkFilter("network_size", "The number of addresses in each network.", func(p netip.Prefix) (value.Value, error) {
			return value.FromBig(ipmath.Size(p)), nil
		}),
		jinja.NewFilter("filter_by_networks", "The addresses of a list, or of each list in a dictionary, that are in given networks.", filterByNetworks),
		jinja.NewPlainFilter("ipwrap", "Each IPv6 address in square brackets.", ipWrap),
		jinja.TextFilter("gen_mac", "A random MAC address that starts with these three bytes.", func(prefix string) string {
			var b [3]byte
			rand.Read(b[:])
			return fmt.Sprintf("%s:%02X:%02X:%02X", prefix, b[0], b[1], b[2])
		}),
		jinja.NewPlainFilter("mac_str_to_bytes", "The six bytes of a MAC address.", macToBytes),
		jinja.NewFilter("dns_check", "The address of a host name, preferring one that answers on a port.", dnsCheck),
		jinja.NewFilter("http_query", "The result of `http.query` for a URL.", func(s *jinja.State, v value.Value, a *forwardedArgs) (value.Value, error) {
			return callSalt(s, "http.query", a.Keywords.Clone(), append([]value.Value{v}, a.Positional...)...)
		}),
	}
}

type addressArgs struct {
	Kinds string `arg:"options=None" doc:"Only addresses of all these kinds, with commas: private, public, loopback, link-local, site-local, multicast, reserved, unspecified."`
}

// canonical returns the usual spelling of an address of an IP version, or "".
func (a *addressArgs) canonical(v value.Value, version int) string {
	text := value.Str(v)
	if n, ok := value.AsInt(v); ok && n >= 0 && n < 1<<32 {
		text = netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}).String()
	}
	prefix, err := ipmath.ParseInterface(text)
	if err != nil || version != 0 && prefix.Addr().Is4() != (version == 4) {
		return ""
	}
	for kind := range strings.SplitSeq(a.Kinds, ",") {
		if !ipmath.Is(prefix.Addr(), strings.TrimSpace(kind)) {
			return ""
		}
	}
	host, _, hasMask := strings.Cut(text, "/")
	canonical := ipmath.Format(prefix.Addr())
	if _, zone, ok := strings.Cut(host, "%"); ok {
		canonical += "%" + zone
	}
	if hasMask {
		canonical += "/" + strconv.Itoa(prefix.Bits())
	}
	return canonical
}

// valid returns the canonical address of text, or those of a list with IPv4 first, or None.
func (a *addressArgs) valid(v value.Value, version int) value.Value {
	items, isList := value.AsSlice(jinja.Plain(v))
	if !isList {
		if text := a.canonical(v, version); text != "" && !value.IsNumber(v) {
			return value.String(text)
		}
		return value.None
	}
	found := value.NewList()
	for _, each := range []int{4, 6} {
		for _, item := range items {
			if text := a.canonical(item, each); text != "" && (version == 0 || version == each) {
				found.Append(value.String(text))
			}
		}
	}
	return found
}

func addressTest(name, what string, version int) *jinja.Filter {
	return jinja.NewFilter(name, "Whether the value is "+what+" address or network.", func(_ *jinja.State, v value.Value, a *addressArgs) (value.Value, error) {
		return value.Bool(a.canonical(v, version) != ""), nil
	})
}

func addressFilter(name, what string, version int) *jinja.Filter {
	return jinja.NewFilter(name, "The "+what+" addresses among a list; for text, the address or None.", func(_ *jinja.State, v value.Value, a *addressArgs) (value.Value, error) {
		return a.valid(v, version), nil
	})
}

type networkArgs struct {
	addressArgs
	Version int `arg:"version=None" doc:"Only this IP version, 4 or 6."`
}

func networkFilter(name, doc string, describe func(netip.Prefix) (value.Value, error)) *jinja.Filter {
	return jinja.NewFilter(name, doc, func(_ *jinja.State, v value.Value, a *networkArgs) (value.Value, error) {
		found := a.valid(v, a.Version)
		if !value.Truth(found) {
			return value.None, nil
		}
		return oneOrEach(found, func(item value.Value) (value.Value, error) {
			prefix, _ := ipmath.ParseInterface(value.Str(item)) // It was found valid.
			return describe(prefix)
		})
	})
}

// oneOrEach changes each item of a list, or a single value.
func oneOrEach(v value.Value, change func(value.Value) (value.Value, error)) (value.Value, error) {
	items, isList := value.AsSlice(v)
	if !isList {
		return change(v)
	}
	changed, err := jinja.MapItems(items, change)
	return value.NewList(changed...), err
}

func ipWrap(v value.Value) (value.Value, error) {
	return oneOrEach(v, func(item value.Value) (value.Value, error) {
		if text := new(addressArgs).canonical(item, 6); text != "" {
			return value.String("[" + text + "]"), nil
		}
		return item, nil
	})
}

type networksArgs struct {
	Networks value.Value `arg:"networks" doc:"The networks, or None for any."`
}

func filterByNetworks(s *jinja.State, v value.Value, a *networksArgs) (value.Value, error) {
	if value.IsNone(a.Networks) {
		return v, nil
	}
	if dict, ok := v.(*value.Dict); ok {
		filtered := value.NewDict()
		for name, addresses := range dict.All() {
			kept, err := filterByNetworks(s, value.Tuple(value.Items(addresses)), a)
			if err != nil {
				return nil, err
			}
			filtered.Put(name, kept)
		}
		return filtered, nil
	}
	addresses, err := jinja.Items(v)
	kept := value.NewList()
	for _, item := range addresses {
		for _, text := range value.Strings(jinja.Plain(a.Networks)) {
			address, addressErr := ipmath.ParseInterface(value.Str(item))
			network, networkErr := ipmath.ParseInterface(text)
			if err := errors.Join(addressErr, networkErr); err != nil {
				return nil, err
			}
			if network.Contains(address.Addr()) {
				kept.Append(item)
			}
		}
	}
	return kept, err
}

func macToBytes(v value.Value) (value.Value, error) {
	text, err := jinja.AsText(v)
	if err != nil {
		return nil, err
	}
	if len(text) == len("00:00:00:00:00:00") {
		text = strings.ReplaceAll(text, text[2:3], "")
	}
	data, err := hex.DecodeString(text)
	if err != nil || len(data) != 6 {
		return nil, fmt.Errorf("'%s' is no MAC address", v)
	}
	return value.Bytes(data), nil
}

type dnsCheckArgs struct {
	Port string       `arg:"port" doc:"The TCP port to try."`
	_    call.Ignored `arg:"safe=False"`
	IPv6 *bool        `arg:"ipv6=None" doc:"False looks only for IPv4 addresses."`
}

func dnsCheck(s *jinja.State, v value.Value, a *dnsCheckArgs) (value.Value, error) {
	const lookupTime, connectTime = 10 * time.Second, 2 * time.Second
	family := "ip"
	if a.IPv6 != nil && !*a.IPv6 {
		family = "ip4"
	}
	ctx, cancel := context.WithTimeout(s.Context, lookupTime)
	defer cancel()
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, family, value.Str(v))
	if len(addresses) == 0 {
		return nil, fmt.Errorf("cannot look up '%s': %w", value.Str(v), err)
	}
	best, dialer := addresses[0], net.Dialer{Timeout: connectTime}
	for _, address := range addresses {
		if connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.String(), a.Port)); err == nil {
			best = address
			_ = connection.Close() // Nothing was sent.
			break
		}
	}
	return ipWrap(value.String(best.Unmap().String()))
}
