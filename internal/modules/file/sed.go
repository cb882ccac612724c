package file

import (
	"cmp"
	"regexp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/pyre"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// sedArgs are those of the functions that file.replace has superseded.
type sedArgs struct {
	pathArgs
	Before string        `arg:"before" doc:"A regular expression."`
	After  string        `arg:"after" doc:"What replaces it."`
	Limit  string        `arg:"limit=''" doc:"Only in the lines that match this."`
	Backup call.Optional `arg:"backup='.bak'" doc:"The suffix of a copy of the old file."`
}

type escapeArgs struct {
	Literal bool `arg:"escape_all=False" doc:"Take the special characters of the expressions as they are."`
}

func (a escapeArgs) escape(expressions ...*string) {
	for _, text := range expressions {
		if a.Literal {
			*text = regexp.MustCompile(`[\^.\[$()|*+?{]`).ReplaceAllString(*text, `\$0`)
		}
	}
}

func sedScript(limit, negation, before, after, flags string) string {
	escape := strings.NewReplacer(`\/`, `\/`, "/", `\/`, "\n", `\n`).Replace
	if limit != "" {
		limit = "/" + escape(limit) + "/" + negation
	}
	return limit + "s/" + escape(before) + "/" + escape(after) + "/" + flags
}

// sed has the program only filter, so that the file is written like any other.
func sed(c *minion.Context, a *struct {
	sedArgs
	Options string `arg:"options='-r -e'" doc:"Options for sed, ending in -e."`
	Flags   string `arg:"flags='g'" doc:"The flags of its s command."`
	escapeArgs
	Negate bool `arg:"negate_match=False" doc:"In the lines that do not match limit."`
},
) (value.Value, error) {
	if !files.Exists(c.Host, a.path(c)) {
		return value.False, nil
	}
	before, err := load(c, a.path(c))
	if err != nil {
		return nil, err
	}
	a.escape(&a.Before, &a.After, &a.Limit)
	var after strings.Builder
	script := sedScript(a.Limit, strings.Join(program.When(a.Negate, "!"), ""), a.Before, a.After, a.Flags)
	ran, err := process.Query(c.Host, process.Command{Argv: append(strings.Fields("sed "+a.Options), script), Stdin: strings.NewReader(before), Stdout: &after})
	if err != nil {
		return nil, err
	}
	return save(c, a.path(c), after.String(), a.Backup, ran.Code == 0, c.Report(ran))
}

func sedContains(c *minion.Context, a *struct {
	pathArgs
	Text  string `arg:"text" doc:"An extended regular expression."`
	Limit string `arg:"limit=''" doc:"Only in the lines that match this."`
	Flags string `arg:"flags='g'" doc:"The flags of sed's s command."`
},
) (value.Value, error) {
	if !files.Exists(c.Host, a.path(c)) {
		return value.False, nil
	}
	found, err := program.New("sed", "sed").Output(c.Host, "-n", "-r", "-e", sedScript(a.Limit, "", a.Text, "$", "p"+a.Flags), "--", realPath(a.path(c)))
	return value.Bool(found != ""), err
}

type psedArgs struct {
	sedArgs
	Flags string `arg:"flags='gMS'" doc:"g for every match, and Python's letters I, M, S, U and X."`
	escapeArgs
	ByLine bool `arg:"multi=False" doc:"Match within each line."`
}

func psed(c *minion.Context, a *psedArgs) (value.Value, error) {
	a.escape(&a.Before, &a.Limit)
	letters, count := strings.ReplaceAll(a.Flags, "g", ""), 1
	if letters != a.Flags {
		count = 0
	}
	if letters != "" {
		a.Before = "(?" + strings.ToLower(letters) + ")" + a.Before
	}
	pattern, malformed := pyre.CompileWithin(c.Host.Limits, a.Before, 0)
	text, err := load(c, a.path(c))
	if err = cmp.Or(malformed, err); err != nil {
		return nil, err
	}
	parts := []string{text}
	if a.ByLine || a.Limit != "" {
		parts = textedit.Lines(text)
	}
	for i, part := range parts {
		wanted, err := textedit.SearchWithin(c.Host.Limits, a.Limit, 0, part)
		if wanted {
			parts[i], _, err = pattern.Sub(a.After, part, count)
		}
		if err != nil {
			return nil, err
		}
	}
	return save(c, a.path(c), strings.Join(parts, ""), a.Backup, true, value.None)
}
