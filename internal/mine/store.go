// Package mine lets hosts share facts through a store that they all reach.
// docs/mine.md gives the layout, which later releases must still read.
package mine

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// A key is a folder and a host. A folder is hostFolder, or a fact's or a grain's.
const (
	layout     = "pinch/mine/v1/"
	hostFolder = layout + "host/"
)

func factFolder(name string) string  { return layout + "fact/" + escape(name) + "/" }
func grainFolder(name string) string { return layout + "grain/" + escape(name) + "/" }

// escape makes a name one step of a path, with nothing that a pattern or a URL would read.
func escape(name string) string {
	var b strings.Builder
	for i, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.' && i > 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

// hostOf returns the host that ends a key, or "" if the key is none of the folder's.
func hostOf(folder, key string) string {
	last := strings.TrimPrefix(key, folder)
	if host, err := url.PathUnescape(last); err == nil && escape(host) == last {
		return host
	}
	return ""
}

// store is where the entries are. None takes a failure for an absence.
type store interface {
	// get returns nil if there is no such key.
	get(c *minion.Context, key string) ([]byte, error)
	// all returns the keys in a folder, with their values.
	all(c *minion.Context, folder string) (map[string][]byte, error)
	// apply makes the changes in their order.
	apply(c *minion.Context, changes []change) error
	// policy returns the access rules that let this host write only these keys.
	policy(c *minion.Context, keys []string) string
	fmt.Stringer
}

// change sets a key, or with no data deletes it.
type change struct {
	key  string
	data []byte
}

func openStore(c *minion.Context) (store, error) {
	for _, name := range []string{"mine_ttl", "mine_timeout"} {
		if n, isNumber := value.AsFloat(c.Opts.Get(name)); !value.IsNone(c.Opts.Get(name)) && (!isNumber || n < 0) {
			return nil, diag.Errorf(c.Config.Pos(name), "%s must be a number of seconds", name)
		}
	}
	for kind, prefix := range map[string]string{"redis": "cache.redis", "consul": "consul"} {
		if c.Opts.Text("cache") == kind && c.Opts.Dict(prefix) != nil {
			return nil, diag.Errorf(c.Config.Pos(prefix), "write each option on a line of its own, as in '%s.host: NAME'", prefix)
		}
	}
	switch kind := c.Opts.Text("cache"); kind {
	case "localfs":
		return folderStore{}, nil
	case "redis":
		return newRedis(c), nil
	case "consul":
		return newConsul(c), nil
	default:
		return nil, diag.Errorf(c.Config.Pos("cache"), "the mine needs cache to be localfs, redis or consul, not '%s'", kind)
	}
}

// settings are the options of a store, which all start with one prefix.
type settings struct {
	opts   *value.Dict
	prefix string
}

func (s settings) text(name, fallback string) string {
	return cmp.Or(s.opts.Text(s.prefix+name), fallback)
}

func seconds(opts *value.Dict, name string, fallback time.Duration) time.Duration {
	n, _ := value.AsFloat(opts.Get(name))
	return cmp.Or(time.Duration(max(n, 0)*float64(time.Second)), fallback)
}

func timeout(c *minion.Context) time.Duration { return seconds(c.Opts, "mine_timeout", 10*time.Second) }
