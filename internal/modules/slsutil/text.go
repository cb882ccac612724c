package slsutil

import (
	"strings"
	"unicode/utf8"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/internal/words"
	"pinch/render/serializer"
)

type serializeArgs struct {
	Format  string      `arg:"serializer" doc:"The format."`
	Data    value.Value `arg:"obj" doc:"The data."`
	Options *value.Dict `arg:"**kwargs" doc:"Options of the format, such as default_flow_style."`
}

func serialize(_ *minion.Context, a *serializeArgs) (value.Value, error) {
	text, err := serializer.Dump(a.Format, a.Data, a.Options)
	return value.String(text), err
}

type deserializeArgs struct {
	Format  string      `arg:"serializer" doc:"The format."`
	Text    call.Raw    `arg:"stream_or_string" doc:"The text."`
	Options *value.Dict `arg:"**kwargs" doc:"Options of the format."`
}

func deserialize(c *minion.Context, a *deserializeArgs) (value.Value, error) {
	return serializer.Load(c.Host.Limits, a.Format, &diag.Source{Name: "<string>", Text: string(a.Text)}, a.Options)
}

type bannerArgs struct {
	Width   int     `arg:"width=72" doc:"The length of each line."`
	Comment string  `arg:"commentchar='#'" doc:"What starts and ends each line."`
	Border  string  `arg:"borderchar='#'" doc:"The character of the first and the last line."`
	Start   *string `arg:"blockstart=None" doc:"A line to put before, such as /*."`
	End     *string `arg:"blockend=None" doc:"A line to put after."`
	Title   *string `arg:"title=None" doc:"The heading."`
	Text    *string `arg:"text=None" doc:"The body."`
	Newline bool    `arg:"newline=False" doc:"End with a newline."`
}

// The defaults land in users' files, so they must be Salt's to the letter.
const (
	bannerTitle = "THIS FILE IS MANAGED BY SALT - DO NOT EDIT"
	bannerText  = "The contents of this file are managed by Salt. Any changes to this file may be overwritten automatically and without warning."
)

func banner(_ *minion.Context, a *bannerArgs) (value.Value, error) {
	left, right := strings.TrimRight(a.Comment, " "), strings.TrimSpace(a.Comment)
	inner := a.Width - len(left) - len(right) - 2
	if inner <= 0 || inner > 10000 {
		return nil, call.BadArgument("width", "a banner cannot be %d wide", a.Width)
	}
	spaces := func(n int) string { return strings.Repeat(" ", max(n, 0)) }
	paragraph := func(text *string, fallback string, centred bool) (lines []string) {
		if text == nil {
			text = &fallback
		}
		for _, line := range words.Wrap(*text, inner) {
			before, room := 0, inner-utf8.RuneCountInString(line)
			if centred {
				before = room/2 + room&inner&1 // Python's str.center rounds this way.
			}
			lines = append(lines, left+" "+spaces(before)+line+spaces(room-before)+" "+right)
		}
		return lines
	}
	border := a.Comment + strings.Repeat(a.Border[:min(1, len(a.Border))], inner+2) + right
	spacer := a.Comment + spaces(a.Width-2*len(a.Comment)) + a.Comment
	lines := append([]string{border, spacer}, paragraph(a.Title, bannerTitle, true)...)
	lines = append(append(append(lines, spacer), paragraph(a.Text, bannerText, false)...), border)
	if a.Start != nil {
		lines = append([]string{*a.Start}, lines...)
	}
	if a.End != nil {
		lines = append(lines, *a.End)
	}
	if a.Newline {
		lines = append(lines, "")
	}
	return value.String(strings.Join(lines, "\n")), nil
}
