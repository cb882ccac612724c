package output

import (
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// Findings returns the result of state.check for people.
func Findings(found *value.Dict, options Options) []byte {
	p := printer{Options: options}
	p.eachFinding(found, func(severity string, finding *value.Dict) {
		p.paint(map[string]color{"error": lightRed, "warning": lightYellow}[severity], severity, ":")
		p.text(" ", diag.Printable(finding.Text("text")), "\n\n")
	})
	return p.out
}

// Annotations returns the result of state.check as GitHub's workflow commands,
// with paths relative to a folder.
func Annotations(found *value.Dict, folder string) []byte {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	var p printer
	p.eachFinding(found, func(severity string, finding *value.Dict) {
		p.text("::", severity)
		if file := diag.Printable(finding.Text("file")); file != "" {
			if relative, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(relative) {
				file = relative
			}
			p.text(" file=", property.Replace(file), ",line=", finding.Text("line"), ",col=", finding.Text("column"))
		}
		p.text("::", data.Replace(diag.Printable(strings.TrimSpace(finding.Text("message")+"\n"+finding.Text("hint")))), "\n")
	})
	return p.out
}

// eachFinding ends with the commands and the totals.
func (p *printer) eachFinding(found *value.Dict, show func(severity string, finding *value.Dict)) {
	for _, severity := range []string{"warning", "error"} {
		for _, finding := range value.Items(found.Get(severity + "s")) {
			show(severity, finding.(*value.Dict))
		}
	}
	if commands := value.Strings(found.Get("commands")); len(commands) > 0 {
		p.text("Rendering ran these commands:\n")
		for _, command := range commands {
			p.text("  $ ", strings.ReplaceAll(diag.Printable(command), "\n", "\n  > "), "\n")
		}
	}
	files, _ := value.AsInt(found.Get("sls"))
	states, _ := value.AsInt(found.Get("states"))
	p.text(fmt.Sprintf("Checked %s in %s: %s, %s.\n", counted(int(states), "state"), counted(int(files), "SLS file"),
		counted(len(value.Items(found.Get("errors"))), "error"), counted(len(value.Items(found.Get("warnings"))), "warning")))
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
