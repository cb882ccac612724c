package textedit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/pyre"
)

// Line is the edit of file.line.
type Line struct {
	Content     *string `arg:"content=None" doc:"The line."`
	Match       string  `arg:"match=None" doc:"A text or regular expression that finds the line to replace or delete. By default, content."`
	Mode        string  `arg:"mode=None" doc:"ensure, insert, replace or delete."`
	Location    string  `arg:"location=None" doc:"Insert at the start or the end."`
	Before      *string `arg:"before=None" doc:"A text or regular expression that finds the line below."`
	After       *string `arg:"after=None" doc:"A text or regular expression that finds the line above."`
	ShowChanges bool    `arg:"show_changes=True" doc:"Report the diff."`
	Backup      bool    `arg:"backup=False" doc:"Keep a copy of the old file, with the time in its name."`
	Quiet       bool    `arg:"quiet=False" doc:"Do not fail if the path is no file."`
	Indent      bool    `arg:"indent=True" doc:"Indent the line like its neighbour."`
}

// Suffix is that of the backup.
func (l *Line) Suffix() call.Optional {
	if !l.Backup {
		return ""
	}
	return call.Optional(time.Now().Format(".2006-01-02-15-04-05"))
}

// lineEdit is a Line at work. If the text ends with a newline, an empty last
// line stands for the place after it.
type lineEdit struct {
	*Line
	lines   []string
	content string
}

// Apply returns the edited text.
func (l *Line) Apply(text string) (string, error) {
	mode := strings.ToLower(l.Mode)
	switch {
	case mode == "":
		return "", errors.New("Mode was not defined. How to process the file?") //nolint:revive // Salt's comment.
	case mode != "delete" && l.Content == nil:
		return "", errors.New("content can be left out only if the mode is delete")
	}
	mark, body := CutMark(text)
	e := &lineEdit{Line: l, lines: Lines(body), content: *cmp.Or(l.Content, new(string))}
	if strings.HasSuffix(body, "\n") {
		e.lines = append(e.lines, "")
	}
	var err error
	switch mode {
	case "delete", "replace":
		err = e.change(mode == "delete")
	case "insert", "ensure":
		err = e.add(mode == "ensure")
	default:
		err = fmt.Errorf("unknown mode '%s'; choose from ensure, insert, replace and delete", l.Mode)
	}
	return mark + strings.Join(e.lines, ""), err
}

// find returns the positions of the lines that hold a text or match it as an expression.
func (e *lineEdit) find(expression *string) (found []int, err error) {
	if expression == nil || *expression == "" {
		return nil, nil
	}
	pattern, err := pyre.Compile(*expression, pyre.DotAll)
	if err != nil {
		return nil, err
	}
	for i, line := range e.lines {
		matches, err := Found(pattern.Search(line))
		if err != nil {
			return nil, err
		}
		// "$" must find the end of a line that ends in "\r\n" too.
		if !matches && strings.HasSuffix(line, "\r\n") {
			matches, _ = Found(pattern.Search(chomp(line)))
		}
		if matches || strings.Contains(line, *expression) {
			found = append(found, i)
		}
	}
	return found, nil
}

func (e *lineEdit) change(remove bool) error {
	match := e.Match
	if match == "" && e.Before == nil && e.After == nil {
		match = e.content
	}
	found, err := e.find(&match)
	switch {
	case len(found) == 0:
	case remove:
		first := e.lines[found[0]]
		e.lines = slices.DeleteFunc(e.lines, func(line string) bool { return line == first })
	default:
		e.set(found[0], e.indented(found[0]))
	}
	return err
}

func (e *lineEdit) add(ensure bool) error {
	if !ensure && e.Location != "" {
		return e.addAtLocation()
	}
	above, err := e.find(e.After)
	if err != nil {
		return err
	}
	below, err := e.find(e.Before)
	switch {
	case err != nil:
		return err
	case len(above) > 1:
		return UnclearError(`Found more than expected occurrences in "after" expression`)
	case len(below) > 1:
		return UnclearError(`Found more than expected occurrences in "before" expression`)
	case above != nil && below != nil:
		return e.addBetween(above[0], below[0], ensure)
	case above != nil:
		e.addUnlessAt(above[0]+1, above[0]+1, above[0])
	case below != nil && ensure:
		e.addUnlessAt(below[0]-1, below[0], below[0]-1)
	case below != nil:
		e.addUnlessAt(below[0]-1, below[0], below[0])
	default:
		return NoPlaceError("neither before nor after finds a line, so there is no place for the content")
	}
	return nil
}

func (e *lineEdit) addAtLocation() error {
	switch e.Location {
	case "start":
		e.lines = slices.Insert(e.lines, 0, strings.TrimRight(e.content, spaces)+e.endNear(0))
	case "end":
		e.insert(len(e.lines), e.indented(len(e.lines)-1))
	default:
		return fmt.Errorf("unknown location '%s'; choose start or end", e.Location)
	}
	return nil
}

func (e *lineEdit) addBetween(above, below int, ensure bool) error {
	switch {
	case !ensure:
		e.insert(below, e.indented(below))
	case slices.ContainsFunc(e.lines, func(line string) bool { return strings.TrimLeft(line, spaces) == e.content }):
	case below == above+1:
		e.insert(below, e.indented(above))
	case below == above+2:
		e.set(above+1, e.indented(above))
	default:
		return UnclearError(`Found more than one line between boundaries "before" and "after".`)
	}
	return nil
}

// addUnlessAt inserts the content at a position, indented like the line model,
// unless the line at present is the content already.
func (e *lineEdit) addUnlessAt(present, position, model int) {
	line := e.indented(model)
	if have := chomp(e.at(present)); present < 0 || present >= len(e.lines) || have != chomp(e.content) && have != strings.TrimRight(line, spaces) {
		e.insert(position, line)
	}
}

func (e *lineEdit) at(i int) string {
	if i < 0 || i >= len(e.lines) {
		return ""
	}
	return e.lines[i]
}

func (e *lineEdit) indented(model int) string {
	if !e.Indent || len(e.lines) == 0 {
		return e.content
	}
	line := e.at(model)
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))] + strings.TrimLeft(e.content, spaces)
}

func (e *lineEdit) endNear(i int) string { return LineEnd(e.at(i) + e.at(i-1) + e.at(i+1) + e.at(0)) }

func (e *lineEdit) insert(position int, line string) {
	if above := position - 1; above >= 0 && !strings.HasSuffix(e.lines[above], "\n") {
		e.lines[above] += e.endNear(above)
	}
	e.lines = slices.Insert(e.lines, position, "")
	e.set(position, line)
}

func (e *lineEdit) set(position int, line string) {
	if position+1 < len(e.lines) && !strings.HasSuffix(line, "\n") {
		line = strings.TrimRight(line, spaces) + e.endNear(position)
	}
	e.lines[position] = line
}
