package converge

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// dangling is a fault that more SLS files could mend: a reference to a state that is not there.
type dangling struct{ error }

func (d dangling) Unwrap() error { return d.error }

// Checked is what Check found. Warnings have gone to the log.
type Checked struct {
	// Read holds the SLS files, the included ones too.
	Read []Ref
	// Faults would stop the run, or fail a state on any host.
	Faults []error
	// Dangling are the requisites and extends that name no state.
	Dangling []error
}

// Check compiles SLS files and examines each state, without running any. It
// goes on after a fault, so that the user sees them all. It skips the states
// that are in examined, and adds the others.
func Check(c *minion.Context, states *Registry, refs []Ref, disabled []string, examined map[string]bool) Checked {
	k, err := newCompiler(c)
	if err != nil {
		return Checked{Faults: []error{err}}
	}
	if k.visitAll(refs); k.files.Err() != nil {
		return Checked{Faults: []error{k.files.Err()}}
	}
	plan, _ := k.high.Plan(states, disabled) // Its faults are gathered below.
	if plan.steps == nil {
		plan.sort()
	}
	r := plan.newRunner()
	for _, chunk := range plan.chunks {
		if key := chunk.Env + ":" + chunk.SLS + ":" + chunk.Key(); !examined[key] {
			examined[key] = true
			invocation{runner: r, c: c, chunk: chunk}.examine()
		}
	}
	var checked Checked
	for key := range k.visited {
		checked.Read = append(checked.Read, Ref{Env: key[0], SLS: key[1]})
	}
	for _, fault := range plan.errors {
		if _, is := errors.AsType[dangling](fault); !is {
			checked.Faults = append(checked.Faults, fault)
		} else if !k.incomplete { // Else the state may be in the file that failed.
			checked.Dangling = append(checked.Dangling, fault)
		}
	}
	return checked
}

// examine finds what would fail the state whatever the host looks like.
func (i invocation) examine() {
	function := i.chunk.function
	if function == nil {
		i.add(i.missingFunction(i.chunk))
		return
	}
	args, err := i.written(function.Signature())
	if err == nil {
		i.c, err = i.setting()
	}
	if err != nil {
		i.add(i.placed(err))
		return
	}
	i.findFunctions()
	args = function.Signature().Own(args)
	for _, v := range args.Keywords.All() {
		if slices.ContainsFunc(value.Items(v), hasSlot) {
			return // Its arguments are not known before the run.
		}
	}
	faults := function.Signature().Faults(args, engineArguments()...)
	for _, fault := range faults {
		i.add(i.placed(fault))
	}
	if len(faults) == 0 && i.findSources() && function.Verify != nil {
		c := &state.Context{Context: i.c, Chunk: &i.chunk.Chunk, Chunks: i.public, Stray: i.stray}
		for _, fault := range diag.Split(function.Verify(c, args)) {
			i.report(i.placed(fault))
		}
	}
}

// findFunctions looks up the execution functions that conditions and slots name.
func (i invocation) findFunctions() {
	for key, v := range i.chunk.Args.All() {
		argument, names := value.Str(key), []string{}
		for _, item := range value.Items(v) {
			if condition, _ := item.(*value.Dict); condition.Has("fun") && (argument == "onlyif" || argument == "unless") {
				names = append(names, condition.Text("fun"))
			}
		}
		nested.MapLeaves(v, func(leaf value.Value) value.Value {
			if text, _ := leaf.(value.String); strings.HasPrefix(string(text), slotPrefix+"salt:") {
				name, _, _ := strings.Cut(string(text[len(slotPrefix+"salt:"):]), "(")
				names = append(names, strings.TrimSpace(name))
			}
			return leaf
		})
		for _, name := range names {
			if err := diag.At(i.chunk.argumentPos(argument), i.c.Resolve(name)); argument == "onlyif" || argument == "unless" {
				i.add(err)
			} else if err != nil {
				i.report(err)
			}
		}
	}
}

// report makes a warning of a fault that a run may never meet: the state may
// be skipped, or an earlier one may provide what its template looks for.
func (i invocation) report(fault error) {
	_, missing := errors.AsType[*system.MissingError](fault)
	_, inTree := errors.AsType[*fileserver.NotFoundError](fault)
	onHost := missing || !inTree && errors.Is(fault, fs.ErrNotExist) || errors.Is(fault, fs.ErrPermission)
	conditions := []string{"onlyif", "unless", "creates", "onchanges", "onchanges_any", "onfail", "onfail_any", "onfail_all", "prereq"}
	if onHost || slices.ContainsFunc(conditions, i.chunk.Args.Has) {
		i.warn(fault)
	} else {
		i.add(fault)
	}
}

// findSources reports whether the salt:// URLs in the state's arguments lead somewhere.
func (i invocation) findSources() bool {
	all := true
	for key, v := range i.chunk.Args.All() {
		name, groups := value.Str(key), [][]string{urlsIn(v)}
		if !isSourceArgument(i.chunk, name) {
			continue
		}
		if name != "source" { // Only there is a list one of alternatives.
			groups = slices.Collect(slices.Chunk(groups[0], 1))
		}
		for _, urls := range groups {
			if len(urls) > 0 && !slices.ContainsFunc(urls, i.mayExist) {
				all = false
				i.report(diag.Errorf(i.chunk.argumentPos(name), "%s is not in saltenv '%s'", strings.Join(urls, " or "), i.c.Saltenv).
					WithHint(i.nearestFile(urls[0])))
			}
		}
	}
	return all
}

func isSourceArgument(c *chunk, name string) bool {
	if signature := c.function.Signature(); signature.Param(name) == nil && call.Is[call.Strays](signature.VarKeywords) {
		return false
	}
	return slices.Contains([]string{"source", "sources", "source_hash", "key_url", "requirements", "identity"}, name) ||
		name == "name" && !c.Args.Has("source") && (c.Module == "cmd" && strings.HasSuffix(c.Function, "script") || c.FullFunction() == "cron.file")
}

// urlsIn reads text, a list, and the two forms of a pair: "URL: hash" and "package: URL".
func urlsIn(v value.Value) (urls []string) {
	for _, item := range value.Items(v) {
		if pair, ok := item.(*value.Dict); ok {
			var second value.Value
			if item, second, _ = pair.Only(); strings.HasPrefix(value.Str(value.OrNone(second)), "salt://") && !strings.Contains(value.Str(item), "/") {
				item = second
			}
		}
		if text, ok := item.(value.String); ok {
			urls = append(urls, string(text))
		}
	}
	return urls
}

func (i invocation) mayExist(url string) bool {
	name, env, served := fileserver.ParseURL(url, i.c.Saltenv)
	if !served {
		return true
	}
	_, err := i.c.Files.Find(env, name)
	return err == nil || i.c.Files.HasDir(env, name)
}

func (i invocation) nearestFile(url string) string {
	name, env, _ := fileserver.ParseURL(url, i.c.Saltenv)
	top, _, nested := strings.Cut(name, "/")
	if !nested {
		top = "."
	}
	entries, _ := i.c.Files.List(env, top, true) // A hint can do without.
	urls := make([]string, len(entries))
	for n, entry := range entries {
		urls[n] = "salt://" + entry.Path
	}
	return diag.DidYouMean(url, urls)
}
