package file

import (
	"path"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

func pathFunctions() []*minion.Function {
	return []*minion.Function{
		onText("file.basename", "Returns what follows the last slash of a path.", func(p string) string { return p[strings.LastIndexByte(p, '/')+1:] }),
		onText("file.dirname", "Returns what precedes the last slash of a path.", dirname),
		onText("file.normpath", "Returns a path without doubled slashes, `.` and `..`.", normpath),
		call.Declare("file.join", "Joins paths. An absolute one starts afresh.", join),
		call.Declare("file.pardir", "Returns the name of a parent folder.", func(*minion.Context, *call.NoArgs) (value.Value, error) {
			return value.String(".."), nil
		}),
	}
}

func onText(name, doc string, convert func(string) string) *minion.Function {
	return call.Declare(name, doc, func(_ *minion.Context, a *pathArgs) (value.Value, error) { return value.String(convert(a.Path)), nil })
}

func dirname(p string) string {
	head := p[:strings.LastIndexByte(p, '/')+1]
	if trimmed := strings.TrimRight(head, "/"); trimmed != "" {
		return trimmed
	}
	return head
}

func normpath(p string) string {
	if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") { // POSIX leaves the meaning of two slashes open.
		return "/" + path.Clean(p)
	}
	return path.Clean(p)
}

func join(_ *minion.Context, a *struct {
	First string   `arg:"path" doc:"The first path."`
	Rest  []string `arg:"*args" doc:"More paths."`
},
) (value.Value, error) {
	joined := a.First
	for _, part := range a.Rest {
		switch {
		case strings.HasPrefix(part, "/"):
			joined = part
		case joined == "" || strings.HasSuffix(joined, "/"):
			joined += part
		default:
			joined += "/" + part
		}
	}
	return value.String(joined), nil
}
