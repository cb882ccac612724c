package scenario

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// show gives a command's output as a transcript holds it: indented, with
// nothing that an editor would lose.
func show(output string, code int) string {
	var shown strings.Builder
	for output != "" {
		line, rest, ended := strings.Cut(output, "\n")
		output = rest
		if line == "" && rest != "" {
			shown.WriteString("\n")
			continue
		}
		shown.WriteString(indent + visible(line))
		if !ended {
			shown.WriteString(" (no-eol)")
		}
		shown.WriteString("\n")
	}
	if code != 0 {
		fmt.Fprintf(&shown, "%s[%d]\n", indent, code)
	}
	return shown.String()
}

func visible(line string) string {
	hidden := func(r rune) bool { return r != '\t' && !unicode.IsPrint(r) }
	if line == "" || !utf8.ValidString(line) || strings.ContainsFunc(line, hidden) || strings.TrimRight(line, " \t") != line {
		return strconv.Quote(line) + " (esc)"
	}
	return line
}

// normaliser returns a function that replaces what differs from run to run.
func normaliser(stage string) func(string) string {
	const colour = `(?:\x1b\[[0-9;]*m)*`
	rules := []struct {
		pattern *regexp.Regexp
		with    string
	}{
		{regexp.MustCompile(regexp.QuoteMeta(stage) + `/work\b`), "$$WORK"},
		{regexp.MustCompile(regexp.QuoteMeta(stage) + `/tmp/[\w.-]+`), "<temp>"},
		{regexp.MustCompile(regexp.QuoteMeta(stage)), "<stage>"},
		{regexp.MustCompile(`\b\d\d:\d\d:\d\d\.\d{6}\b`), "<time>"},
		{regexp.MustCompile(`(Duration:|Total run time:) +[\d.]+ +m?s\b`), "$1 <duration>"},
		{regexp.MustCompile(`(\b(duration|pid)["']?:` + colour + `\s+` + colour + `)\d[\d.]*`), "$1<$2>"},
	}
	return func(text string) string {
		for _, rule := range rules {
			text = rule.pattern.ReplaceAllString(text, rule.with)
		}
		return text
	}
}
