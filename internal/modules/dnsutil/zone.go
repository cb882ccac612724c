package dnsutil

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/minion"
	"pinch/internal/value"
)

type zoneArgs struct {
	Path string `arg:"zonefile=None" doc:"The file."`
	Text string `arg:"zone=None" doc:"Its text, in place of a file."`
}

func parseZone(c *minion.Context, a *zoneArgs) (value.Value, error) {
	text, err := textOf(c, a.Path, a.Text)
	text = regexp.MustCompile(`("[^"\n]*")|;.*`).ReplaceAllString(text, "$1")
	text = regexp.MustCompile(`\([^()]*\)`).ReplaceAllStringFunc(text, strings.NewReplacer("(", " ", ")", " ", "\n", " ").Replace)
	zone, name := value.NewDict(), ""
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		switch {
		case len(words) < 2:
			continue
		case line[0] == '$':
			zone.Set(words[0][1:], value.String(words[1]))
			continue
		case line[0] != ' ' && line[0] != '\t': // Else the record belongs to the last name.
			name, words = fullName(words[0], zone.Text("ORIGIN")), words[1:]
		}
		// A time to live and the class may come before the type.
		if i := slices.IndexFunc(words, func(word string) bool { return word != "IN" && word[0] > '9' }); i >= 0 && i < len(words)-1 {
			addRecord(zone, name, words[i], words[i+1:])
		}
	}
	return zone, err
}

func fullName(name, origin string) string {
	switch {
	case name == "@":
		return cmp.Or(origin, name)
	case strings.HasSuffix(name, "."):
		return name
	}
	return name + "." + origin
}

func addRecord(zone *value.Dict, name, kind string, data []string) {
	add := func(item value.Value) { zone.Set(kind, value.NewList(append(value.Items(zone.Get(kind)), item)...)) }
	switch {
	case kind == "SOA" && len(data) == 7:
		zone.Set("ORIGIN", value.String(cmp.Or(zone.Text("ORIGIN"), name))).Set("NETWORK", value.String("IN")).Set("SOURCE", value.String(data[0])).
			Set("CONTACT", value.String(strings.Replace(data[1], ".", "@", 1))).Set("SERIAL", value.String(data[2]))
		for i, key := range []string{"REFRESH", "RETRY", "EXPIRE", "MINTTL"} {
			zone.Set(key, seconds(data[3+i]))
		}
	case kind == "NS":
		add(value.String(data[0]))
	case kind == "MX" && len(data) == 2:
		add(value.NewDict().Set("priority", value.String(data[0])).Set("host", value.String(data[1])))
	default:
		zone.Set(kind, zone.Dict(kind).Clone().Set(name, value.String(strings.Join(data, " "))))
	}
}

// seconds reads a time such as 1h30m.
func seconds(text string) (total value.Int) {
	units := map[string]int{"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
	for _, part := range regexp.MustCompile(`(\d+)([smhdw]?)`).FindAllStringSubmatch(strings.ToLower(text), -1) {
		count, _ := strconv.Atoi(part[1]) // The pattern saw to that.
		total += value.Int(count * units[part[2]])
	}
	return total
}
