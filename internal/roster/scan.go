package roster

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

const (
	mostAddressBits = 16
	probesAtOnce    = 256
)

// addresses returns those of a network that a host can have.
func addresses(target string) (all []netip.Addr, err error) {
	if address, err := netip.ParseAddr(target); err == nil {
		return []netip.Addr{address}, nil
	}
	network, err := netip.ParsePrefix(target)
	if err != nil {
		return nil, fmt.Errorf("the target of a scan is an address, or a network such as 10.0.1.0/24, not '%s'", target)
	}
	if network.Addr().BitLen()-network.Bits() > mostAddressBits {
		return nil, fmt.Errorf("%s has more than 65,536 addresses, which is too many to scan", target)
	}
	for address := network.Masked().Addr(); network.Contains(address); address = address.Next() {
		all = append(all, address)
	}
	if len(all) > 2 && network.Addr().Is4() {
		all = all[1 : len(all)-1]
	}
	return all, nil
}

// scan lists the addresses that take a connection on one of ssh_scan_ports.
func scan(c *minion.Context, target string) ([]*Entry, error) {
	all, err := addresses(target)
	if err != nil {
		return nil, err
	}
	ports, seconds := []int{22}, 0.5
	if given := strings.Join(value.Strings(c.Opts.Get("ssh_scan_ports")), ","); given != "" {
		if err := call.Unpack(&ports, value.StringList(strings.Split(strings.ReplaceAll(given, " ", ""), ",")...)); err != nil {
			return nil, fmt.Errorf("ssh_scan_ports: %w", err)
		}
	}
	if given := c.Opts.Get("ssh_scan_timeout"); value.Truth(given) {
		if err := call.Unpack(&seconds, given); err != nil {
			return nil, fmt.Errorf("ssh_scan_timeout: %w", err)
		}
	}
	dialer := net.Dialer{Timeout: time.Duration(seconds * float64(time.Second))}
	entries, slots := make([]*Entry, len(all)), make(chan struct{}, probesAtOnce)
	var probes sync.WaitGroup
	for i, address := range all {
		slots <- struct{}{}
		probes.Go(func() {
			defer func() { <-slots }()
			for _, port := range ports {
				if open, err := dialer.DialContext(c.Host.Context, "tcp", net.JoinHostPort(address.String(), strconv.Itoa(port))); err == nil {
					_ = open.Close() // Nothing was sent.
					entries[i] = &Entry{ID: address.String(), fields: value.NewDict().Set("port", value.Int(port)), place: nowhere}
					return
				}
			}
		})
	}
	probes.Wait()
	return slices.DeleteFunc(entries, func(e *Entry) bool { return e == nil }), nil
}
