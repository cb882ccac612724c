// Package firewalld manages firewalld's zones and services.
package firewalld

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Client is firewall-cmd.
func Client() program.Program { return program.New("firewall-cmd", "firewalld") }

// ask gives no text for the answer "no".
func ask(h *system.Host, options []string) (string, error) {
	const no, noBus, notRunning = 1, 36, 252
	result, err := Client().Query(h, options...)
	switch {
	case result.Code == noBus, result.Code == notRunning:
		return "", system.Missing("%v", result.Failure())
	case result.Code == no && result.Stdout == "no\n":
		return "", nil
	}
	return process.Output(result, err)
}

// List gives the items of an answer of firewall-cmd: its words, or for rich rules its lines.
func List(h *system.Host, options ...string) ([]string, error) {
	output, err := ask(h, options)
	if slices.Contains(options, "--list-rich-rules") {
		return program.Lines(output), err
	}
	return strings.Fields(output), err
}

// Same reports whether two items are one, however a rich rule orders and quotes its words.
func Same(a, b string) bool {
	essence := func(item string) []string {
		words, end := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(item)), ""
		for i, word := range words {
			switch key, _, _ := strings.Cut(strings.ToLower(word), "="); key {
			case "source", "destination":
				end = key
			case "not":
				words[i] = end + " not"
			case "address", "ipset": // A source must not pass for a destination.
				words[i] = end + " " + word
			}
		}
		return slices.Sorted(slices.Values(words))
	}
	return slices.Equal(essence(a), essence(b))
}

// Forward spells Salt's "port:to-port:protocol[:address]" as firewalld does.
func Forward(text string) (string, error) {
	parts := append(strings.SplitN(text, ":", 4), "")
	if len(parts) < 4 {
		return "", fmt.Errorf("'%s' is not 'port:to-port:protocol', with perhaps ':address'", text)
	}
	return "port=" + parts[0] + ":proto=" + parts[2] + ":toport=" + parts[1] + ":toaddr=" + parts[3], nil
}

// Describe gives items as Salt reports them, which for a forward is a dict.
func Describe(items []string) value.Value {
	described := value.StringList(items...)
	for i, item := range items {
		if parts := strings.SplitN(item, ":", 4); strings.HasPrefix(item, "port=") && len(parts) == 4 {
			forward := value.NewDict()
			for j, key := range []string{"Source port", "Protocol", "Destination port", "Destination address"} {
				_, text, _ := strings.Cut(parts[j], "=")
				forward.Set(key, value.String(text))
			}
			described.Items[i] = forward
		}
	}
	return described
}

// Zones reads the answer to --list-all or --list-all-zones. Each setting is a list of lines.
func Zones(h *system.Host, options ...string) (*value.Dict, error) {
	output, err := ask(h, options)
	zones, zone, lines := value.NewDict(), value.NewDict(), value.NewList()
	for _, line := range program.Lines(output) {
		switch key, text, _ := strings.Cut(strings.TrimSpace(line), ":"); {
		case key == "":
		case line[0] == '\t':
			lines.Append(value.String(strings.TrimSpace(line)))
		case line[0] == ' ':
			lines = value.StringList(strings.TrimSpace(text))
			zone.Set(key, lines)
		default:
			zone = value.NewDict()
			zones.Set(key, zone)
		}
	}
	return zones, err
}
