package render

import (
	"fmt"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/jinja"
	"pinch/render/json"
)

// configure sets the syntax from the configuration.
func (h *templateHost) configure(isSLS bool) error {
	h.syntax = jinja.DefaultSyntax()
	opts, setting := h.scope.Opts, "jinja_env"
	if isSLS {
		setting = "jinja_sls_env"
	}
	if err := h.applyOptions(opts.Dict(setting)); err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	h.syntax.TrimBlocks = h.syntax.TrimBlocks || value.Truth(opts.Get("jinja_trim_blocks"))
	h.syntax.LstripBlocks = h.syntax.LstripBlocks || value.Truth(opts.Get("jinja_lstrip_blocks"))
	return nil
}

// readOptions sets the syntax from the configuration and from a "#jinja2:"
// line, and returns the source without that line.
func (h *templateHost) readOptions(source *diag.Source) (*diag.Source, error) {
	if err := h.configure(h.template.SLS != ""); err != nil {
		return nil, err
	}

	start := 0
	if _, ok := shebang(source.Text); ok {
		start = strings.IndexByte(source.Text, '\n') + 1
	}
	header, ok := strings.CutPrefix(source.Text[start:], "#jinja2:")
	if !ok {
		return source, nil
	}
	header, rest, _ := strings.Cut(header, "\n")
	parsed, _ := json.Load(&diag.Source{Text: header}) // Salt only warns of a line that it cannot read.
	options, ok := parsed.(*value.Dict)
	if !ok {
		h.scope.Log.Warnf("%v", diag.Errorf(source.At(start), "this line holds no JSON object, and so sets no option"))
		return source, nil
	}
	return &diag.Source{Name: source.Name, Text: source.Text[:start] + rest, Origins: []diag.Span{
		diag.Copied(0, source.At(0)),
		diag.Copied(start, source.At(len(source.Text)-len(rest))),
	}}, diag.At(source.At(start), h.applyOptions(options))
}

func (h *templateHost) applyOptions(options *value.Dict) error {
	if options.Len() == 0 {
		return nil
	}
	s := &h.syntax
	switches := map[string]*bool{"trim_blocks": &s.TrimBlocks, "lstrip_blocks": &s.LstripBlocks, "keep_trailing_newline": &s.KeepTrailingNewline}
	texts := map[string]*string{
		"block_start_string": &s.BlockStart, "block_end_string": &s.BlockEnd,
		"variable_start_string": &s.VariableStart, "variable_end_string": &s.VariableEnd,
		"comment_start_string": &s.CommentStart, "comment_end_string": &s.CommentEnd,
		"line_statement_prefix": &s.LineStatement, "line_comment_prefix": &s.LineComment, "newline_sequence": &s.Newline,
	}
	for key, v := range options.All() {
		switch name := strings.ToLower(value.Str(key)); {
		case switches[name] != nil:
			*switches[name] = value.Truth(v)
		case texts[name] == nil:
			h.scope.Log.Warnf("the Jinja option '%s' is not known", name)
		case value.Truth(v):
			*texts[name] = value.Str(v)
		case strings.HasPrefix(name, "line_"):
			*texts[name] = ""
		default:
			return fmt.Errorf("'%s' cannot be empty", name)
		}
	}
	if s.Newline != "\n" && s.Newline != "\r\n" && s.Newline != "\r" {
		return fmt.Errorf(`'newline_sequence' must be "\n", "\r\n" or "\r", not %q`, s.Newline)
	}
	return nil
}
