package cron

import (
	"cmp"
	"strings"
)

// Kind is what an entry is. Entries are kept in the order of their kinds.
type Kind int

// The kinds of entry.
const (
	Variable Kind = iota
	Timed
	Special
)

// Entry is a variable or a job below Salt's mark.
type Entry struct {
	Kind        Kind
	Name, Value string
	// When is the five fields of a timed job, or the one of a special job.
	When                []string
	Command, Identifier string
	// Comment is nil if no comment line precedes the job.
	Comment  *string
	Disabled bool

	start, stop int
}

// Entries returns what is below Salt's mark.
func (t *Tab) Entries() (entries []Entry) {
	var comments []string
	for i := len(t.Unmanaged()) + 1; i < t.Len(); i++ {
		line, disabled := strings.CutPrefix(t.Line(i), disabledMark)
		if strings.HasPrefix(line, "#") {
			comments = append(comments, strings.TrimLeft(line, "# "))
			continue
		}
		if e, ok := parseLine(line); ok {
			e.Disabled, e.start, e.stop = disabled, i, i+1
			if e.Kind != Variable && comments != nil {
				comment, identifier, _ := strings.Cut(strings.Join(comments, "\n"), identifierMark)
				identifier, _, _ = strings.Cut(identifier, "\n")
				e.Comment, e.Identifier, e.start = new(strings.TrimSpace(comment)), identifier, i-len(comments)
			}
			entries = append(entries, e)
		}
		comments = nil
	}
	return entries
}

func parseLine(line string) (e Entry, ok bool) {
	line = strings.TrimLeft(line, " \t")
	count := 5
	if name, text, ok := strings.Cut(line, "="); ok && len(strings.Fields(name)) == 1 && line[0] != '@' {
		return Entry{Kind: Variable, Name: strings.TrimSpace(name), Value: text}, true
	}
	if e.Kind = Timed; strings.HasPrefix(line, "@") {
		e.Kind, count = Special, 1
	}
	for range count {
		end := strings.IndexAny(line, " \t")
		if end < 0 {
			return e, false
		}
		e.When, line = append(e.When, line[:end]), strings.TrimLeft(line[end:], " \t")
	}
	e.Command = line
	return e, line != ""
}

func (e Entry) lines() (lines []string) {
	if e.Kind == Variable {
		return []string{e.Name + "=" + cmp.Or(e.Value, `""`)}
	}
	heading := ""
	if e.Comment != nil && *e.Comment != "" {
		heading = " " + strings.ReplaceAll(*e.Comment, "\n", "\n# ")
	}
	if e.Identifier != "" {
		heading += " " + identifierMark + e.Identifier
	}
	if heading != "" {
		lines = strings.Split("#"+heading, "\n")
	}
	job := strings.Join(e.When, " ") + " " + e.Command
	if e.Disabled {
		job = disabledMark + job
	}
	return append(lines, job)
}
