// Package dnsutil holds the functions for hosts files and zones, and
// those of dig under its own name.
package dnsutil

import (
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/grains"
	"pinch/internal/ipmath"
	"pinch/internal/minion"
	"pinch/internal/modules/dig"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return append(dig.Under("dnsutil"),
		call.Declare("dnsutil.parse_hosts", "Returns the names of each address in a hosts file.", parseHosts),
		call.Declare("dnsutil.hosts_append", "Adds a line to a hosts file, with the names that an address lacks.", appendHosts),
		call.Declare("dnsutil.hosts_remove", "Takes names out of a hosts file.", removeHosts),
		call.Declare("dnsutil.serial", "Returns a zone's serial number, which a grain keeps.", serial),
		call.Declare("dnsutil.parse_zone", "Returns the settings and the records of a zone file.", parseZone),
		call.Declare("dnsutil.check_ip", "Reports whether a text is an IP address or network.", func(_ *minion.Context, a *addressArgs) (value.Value, error) {
			_, malformed := ipmath.ParseInterface(value.Str(a.Address))
			return value.Bool(malformed == nil), nil
		}),
	)
}

type addressArgs struct {
	Address value.Value `arg:"ip_addr" doc:"The text."`
}

// textOf returns text, or with none what a file holds.
func textOf(c *minion.Context, path, text string) (string, error) {
	if text != "" {
		return text, nil
	}
	data, err := files.ReadFile(c.Host, path)
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

type serialArgs struct {
	Zone   string `arg:"zone=''" doc:"The zone."`
	Update bool   `arg:"update=False" doc:"Count up, and store the new number."`
}

func serial(c *minion.Context, a *serialArgs) (value.Value, error) {
	grain := "dnsserial"
	if a.Zone != "" {
		grain += "_" + a.Zone
	}
	stored, next := c.Grains.Text(grain), time.Now().Format("20060102")+"01"
	if number, err := strconv.Atoi(stored); err == nil && !a.Update {
		next = stored
	} else if err == nil && stored >= next {
		next = strconv.Itoa(number + 1)
	}
	if !a.Update {
		return value.String(next), nil
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		return value.String(next), grains.Store(w, c.Config, c.Grains, value.NewDict().Set(grain, value.String(next)), false)
	})
}
