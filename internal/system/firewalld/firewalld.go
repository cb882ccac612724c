// Package firewalld manages firewalld's zones and services.
package firewalld

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Client is firewall-cmd.
func Client() program.Program { return program.New("firewall-cmd", "firewalld") }

// List gives the items of an answer of firewall-cmd: its words, or for rich rules its lines.
func List(h *system.Host, options ...string) ([]string, error) {
	const no, noBus, notRunning = 1, 36, 252
	result, err := Client().Query(h, options...)
	switch {
	case result.Code == noBus, result.Code == notRunning:
		return nil, system.Missing("%v", result.Failure())
	case result.Code == no && result.Stdout == "no\n":
		return nil, nil
	}
	output, err := process.Output(result, err)
	if slices.Contains(options, "--list-rich-rules") {
		return program.Lines(output), err
	}
	return strings.Fields(output), err
}

// Same reports whether two items are one, however a rich rule orders and quotes its words.
func Same(a, b string) bool {
	essence := func(item string) []string {
		return slices.Sorted(slices.Values(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(item))))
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
