package state

import (
	"fmt"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/event"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render/json"
)

type eventArgs struct {
	Match  string       `arg:"tagmatch='*'" doc:"A glob of the tags."`
	Count  int          `arg:"count=-1" doc:"End after this many; -1 is never."`
	Quiet  bool         `arg:"quiet=False" doc:"Only wait."`
	Folder string       `arg:"sock_dir=None" doc:"Where the socket is, if not in the configured folder."`
	Pretty bool         `arg:"pretty=False" doc:"Indent the data, and sort its keys."`
	_      call.Ignored `arg:"node='minion'"`
}

func followEvents(c *minion.Context, a *eventArgs) (value.Value, error) {
	options := json.Options{Lenient: true, SortKeys: a.Pretty, ASCII: true}
	if a.Pretty {
		options.Indent = json.Spaces(4)
	}
	if a.Folder != "" {
		c = new(*c)
		c.Opts = c.Opts.Clone().Set("sock_dir", value.String(a.Folder))
	}
	return value.None, event.Follow(c, func(e event.Event) bool {
		if !glob.Match(a.Match, e.Tag) {
			return true
		}
		if data, _ := json.Dump(e.Data, options); !a.Quiet { // It came as JSON.
			if _, err := fmt.Printf("%s\t%s\n", diag.Printable(e.Tag), data); err != nil {
				return false
			}
		}
		a.Count--
		return a.Count != 0
	})
}
