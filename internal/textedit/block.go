package textedit

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/pyre"
)

// Block is the edit of file.blockreplace.
type Block struct {
	MarkerStart string        `arg:"marker_start='#-- start managed zone --'" doc:"Text in the line above the block."`
	MarkerEnd   string        `arg:"marker_end='#-- end managed zone --'" doc:"Text in the line below the block."`
	Content     string        `arg:"content=''" doc:"What lies between the markers."`
	Append      bool          `arg:"append_if_not_found=False" doc:"Add a missing block at the end."`
	Prepend     bool          `arg:"prepend_if_not_found=False" doc:"Add a missing block at the start."`
	Backup      call.Optional `arg:"backup='.bak'" doc:"The suffix of a copy of the old file, or False."`
}

// Placement says where else a missing block may go.
type Placement struct {
	InsertBefore string `arg:"insert_before_match=None" doc:"Add a missing block above the first line that this expression finds."`
	InsertAfter  string `arg:"insert_after_match=None" doc:"Add a missing block below the first line that this expression finds."`
}

// Apply returns the edited text. newline says whether to add one after the
// content; if nil, one is added where the content has none.
func (b *Block) Apply(text string, where Placement, newline *bool) (string, error) {
	if choices := []bool{b.Append, b.Prepend, where.InsertBefore != "", where.InsertAfter != ""}; len(slices.DeleteFunc(choices, func(set bool) bool { return !set })) > 1 {
		return "", errors.New("only one of append_if_not_found, prepend_if_not_found, insert_before_match and insert_after_match is permitted")
	}
	if b.MarkerStart == "" || b.MarkerEnd == "" {
		return "", errors.New("a marker must not be empty")
	}
	mark, body := CutMark(text)
	end := LineEnd(terminated(body, "\n"))
	content := strings.ReplaceAll(b.Content, "\r\n", "\n")
	if *cmp.Or(newline, new(!strings.HasSuffix(content, "\n"))) {
		content += "\n"
	}
	content = strings.ReplaceAll(content, "\n", end)
	edited, found, err := b.refill(body, content)
	if err != nil || found {
		return mark + edited, err
	}
	offset, err := b.position(body, where)
	if err != nil {
		return "", err
	}
	return mark + terminated(body[:offset], end) + b.MarkerStart + end + content + chomp(b.MarkerEnd) + end + body[offset:], nil
}

// refill puts content between each pair of markers.
func (b *Block) refill(text, content string) (edited string, found bool, err error) {
	var out strings.Builder
	inside := false
	for line := range strings.Lines(text) {
		switch at := strings.Index(line, b.MarkerEnd); {
		case inside && at >= 0:
			out.WriteString(content + line[at:])
			inside, found = false, true
		case strings.Contains(line, b.MarkerStart):
			if inside {
				return "", false, UnclearError("the start marker comes twice with no end marker between")
			}
			out.WriteString(line)
			inside = true
		case !inside:
			out.WriteString(line)
		}
	}
	if inside {
		return "", false, UnclearError("the file ends before the block's end marker")
	}
	return out.String(), found, nil
}

// position returns the offset at which a missing block goes.
func (b *Block) position(text string, where Placement) (offset int, err error) {
	switch expression := cmp.Or(where.InsertBefore, where.InsertAfter); {
	case b.Prepend:
		return 0, nil
	case b.Append:
		return len(text), nil
	case expression != "":
		pattern, err := pyre.Compile(expression, 0)
		if err != nil {
			return 0, err
		}
		for line := range strings.Lines(text) {
			matches, err := Found(pattern.Search(chomp(line) + "\n"))
			if matches && where.InsertAfter != "" {
				offset += len(line)
			}
			if matches || err != nil {
				return offset, err
			}
			offset += len(line)
		}
	}
	return 0, NoPlaceError("the markers were not found in the file")
}
