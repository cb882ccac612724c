package converge

import (
	"strings"

	"pinch/fileserver"
	"pinch/internal/heap"
	"pinch/internal/minion"
	"pinch/internal/state"
	"pinch/internal/value"
	"pinch/render"
)

// Templates run one at a time, but the parsing before and after them has no
// effects. This file gives it to other cores.

func (k *compiler) getHelp() {
	k.helped = true
	heap.Prefault(k.c.Host.Context)
}

// parseSLSAhead also starts on the map.jinja that a formula's init.sls reaches only through its includes.
func parseSLSAhead(c *minion.Context, refs []Ref) (stop func()) {
	var upcoming []render.Upcoming
	for _, ref := range refs {
		formula, _, _ := strings.Cut(ref.SLS, ".")
		upcoming = append(upcoming, render.Upcoming{Env: ref.Env, Paths: ref.paths()}, render.Upcoming{Env: ref.Env, Paths: []string{formula + "/map.jinja"}})
	}
	return c.Renderer.ParseAhead(c.Files, c.Opts, true, upcoming)
}

func parseIncludesAhead(c *minion.Context, file *fileserver.File, from Ref, includes []value.Value) (stop func()) {
	var upcoming []render.Upcoming
	for _, include := range includes {
		if name, isText := include.(value.String); isText {
			if sls, inside := relativeTo(file, from.SLS, string(name)); inside {
				upcoming = append(upcoming, render.Upcoming{Env: from.Env, Paths: Ref{SLS: sls}.paths()})
			}
		}
	}
	return c.Renderer.ParseAhead(c.Files, c.Opts, true, upcoming)
}

func parseSourcesAhead(c *minion.Context, steps []*node) (stop func()) {
	var upcoming []render.Upcoming
	for _, n := range steps {
		if n.chunk.Args.Text("template") != "jinja" {
			continue
		}
		source, _ := n.chunk.Args.Get("source").(value.String)
		if name, env, served := fileserver.ParseURL(string(source), n.chunk.Env); served {
			upcoming = append(upcoming, render.Upcoming{Env: env, Paths: []string{name}})
		}
	}
	return c.Renderer.ParseAhead(c.Files, c.Opts, false, upcoming)
}

func readAhead(c *minion.Context, function *state.Function) {
	if function == nil || function.ReadAhead == nil {
		return
	}
	go func() {
		defer func() { _ = recover() }() // The state meets the same bug, where it is reported.
		function.ReadAhead(c.Host)
	}()
}

// longestBacklog bounds the memory of the files that wait.
const longestBacklog = 16

// acceptLater parses the YAML of a file that includes none while the next ones render.
func (k *compiler) acceptLater(ref Ref, file *fileserver.File, draft *render.Draft) {
	var data *value.Dict
	var root *place
	clean, done := true, make(chan struct{})
	log := k.log.Diverted(func(error) { clean = false })
	go func() {
		defer close(done)
		defer func() { clean = recover() == nil && clean }()
		var err error
		data, root, err = finishDict(draft, log)
		clean = clean && err == nil
	}()
	k.backlog = append(k.backlog, func() {
		var err error
		if <-done; !clean { // What it has to say comes in its turn.
			data, root, err = finishDict(draft, k.warnings())
		}
		k.accept(ref, file, data, root, err)
	})
	k.catchUp(longestBacklog)
}

// catchUp works the backlog down to a length.
func (k *compiler) catchUp(length int) {
	for len(k.backlog) > length {
		next := k.backlog[0]
		k.backlog[0], k.backlog = nil, k.backlog[1:]
		next()
	}
}
