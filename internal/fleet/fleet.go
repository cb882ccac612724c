// Package fleet runs a function on the hosts of a roster, over SSH. It sends
// each host pinch itself, once, and then serves it as package remote describes.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/roster"
	"pinch/internal/sshclient"
	"pinch/internal/target"
	"pinch/internal/value"
)

// The return codes of a host that gave none.
const (
	failed      = 1
	unreachable = 255
)

// Fleet is the roster's hosts, as one control node reaches them.
type Fleet struct {
	// Ask, if set, puts a question to the user. A secret answer is not shown.
	Ask func(question string, secret bool) (string, error)

	c          *minion.Context
	ctx        context.Context
	sshConfig  sshclient.ConfigFile
	defaultKey func() (string, error)
	// asking keeps questions, and changes to known_hosts, apart.
	asking sync.Mutex
	atOnce int
}

// New returns the fleet that c's host controls. kind is that of the roster, or "" for the configured one.
func New(c *minion.Context, kind string) (*Fleet, error) {
	master, err := c.AsMaster()
	if err != nil {
		return nil, err
	}
	if kind != "" {
		master.Opts.Set("roster", value.String(kind))
	}
	master.Host.Forecast, master.Retcode = nil, nil // A dry run gets the real pillar.
	f := &Fleet{c: master, ctx: c.Host.Context}
	f.defaultKey = sync.OnceValues(f.ownKey)
	if err := call.Unpack(&f.atOnce, cmp.Or[value.Value](master.Opts.Get("ssh_max_procs"), value.Int(25))); err != nil || f.atOnce < 1 {
		return nil, errors.New("ssh_max_procs must be a number, and at least 1")
	}
	if f.sshConfig, err = sshclient.ReadConfig(roster.SSHConfigPath(master)); errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		err = nil
	}
	return f, err
}

func (f *Fleet) option(name string) bool { return value.Truth(f.c.Opts.Get(name)) }

// Target chooses hosts, as in a top file.
type Target struct {
	Expression, Kind, Delimiter string
	// Exclude names IDs to leave out.
	Exclude []string
	// Whole makes it an error, not a warning, if a list names a host that the roster lacks.
	Whole bool
	// Timeout, if set, replaces the roster's.
	Timeout float64
}

// Call is a function and its arguments, or else a shell command.
type Call struct {
	// Line, Unparsed and Args are those of a remote.Job.
	Line, Unparsed []string
	Args           *call.Args
	// Raw says that Line is a command for the login shell.
	Raw bool
	// Width, if set, is the most hosts to work on at a time.
	Width int
}

// Return is how a call ended on one host.
type Return struct {
	ID string
	// Value is the function's result, or the text of Err.
	Value   value.Value
	Retcode int
	// Err says why there is no result.
	Err error
}

// Unreachable reports whether there was no login.
func (r *Return) Unreachable() bool {
	_, is := errors.AsType[*loginError](r.Err)
	return is
}

// Selection is the hosts that a target chose, in the roster's order. Run each of them, or Close.
type Selection []*Member

// Close hangs up on those that choosing had to ask.
func (s Selection) Close() {
	for _, m := range s {
		m.hangUp()
	}
}

// Select returns the hosts that match. It asks a host only if the answer
// depends on its grains or pillar. One that cannot say, or whose entry is
// malformed, is kept, and fails.
func (f *Fleet) Select(t Target) (Selection, error) {
	entries, err := roster.Read(f.c, t.Expression)
	if err != nil {
		return nil, err
	}
	if err := f.checkListed(t, entries); err != nil {
		return nil, err
	}
	var chosen, unsure Selection
	for _, entry := range entries {
		matched, decided, err := f.matchEntry(entry, t)
		if err != nil {
			return nil, err
		}
		if decided && !matched || slices.Contains(t.Exclude, entry.ID) {
			continue
		}
		host, err := entry.Host(f.c)
		if err != nil {
			chosen = append(chosen, &Member{Host: &roster.Host{ID: entry.ID}, fleet: f, fault: err})
			continue
		}
		host.Timeout = cmp.Or(max(t.Timeout, 0), host.Timeout)
		if chosen = append(chosen, &Member{Host: host, fleet: f}); !decided {
			unsure = append(unsure, chosen[len(chosen)-1])
		}
	}
	each(unsure, f.atOnce, func(m *Member) { m.askMatch(t) })
	return slices.DeleteFunc(chosen, func(m *Member) bool { return m.passedOver }), nil
}

// checkListed looks for hosts that a list names, and the roster lacks.
func (f *Fleet) checkListed(t Target, entries []*roster.Entry) error {
	var faults []error
	for id := range strings.SplitSeq(t.Expression, ",") {
		if t.Kind != "list" || id == "" || slices.Contains(t.Exclude, id) || slices.ContainsFunc(entries, func(e *roster.Entry) bool { return e.ID == id }) {
			continue
		}
		if missing := fmt.Errorf("the roster has no host '%s'", id); t.Whole {
			faults = append(faults, missing)
		} else {
			f.c.Log.Warnf("%v", missing)
		}
	}
	return errors.Join(faults[:min(len(faults), 10)]...)
}

func (f *Fleet) matchEntry(entry *roster.Entry, t Target) (matched, decided bool, err error) {
	if roster.Kind(f.c) == "scan" || t.Kind == "glob" && len(glob.Filter(t.Expression, entry.Groups)) > 0 {
		return true, true, nil
	}
	return target.Host{ID: entry.ID, Nodegroups: f.nodegroups()}.MatchID(t.Kind, t.Expression)
}

func (f *Fleet) nodegroups() *value.Dict {
	return f.c.Opts.Dict("nodegroups").Clone().Update(f.c.Opts.Dict("ssh_list_nodegroups"))
}

func (m *Member) askMatch(t Target) {
	if t.Kind == "nodegroup" {
		t.Kind, t.Expression = "compound", "N@"+t.Expression
	}
	args := &call.Args{Positional: []value.Value{value.String(t.Expression)}}
	if t.Delimiter != "" && t.Kind != "compound" && t.Kind != "ipcidr" {
		args.Keywords = value.NewDict().Set("delimiter", value.String(t.Delimiter))
	}
	if answer := m.run(Call{Line: []string{"match." + t.Kind}, Args: args}); answer.Err != nil {
		m.fault = fmt.Errorf("cannot tell whether it matches: %w", answer.Err)
	} else if m.passedOver = !value.Truth(answer.Value); m.passedOver {
		m.hangUp()
	}
}

// Run makes a call on some hosts, and reports each as it ends, one at a time.
// Once report returns false no more are started, and Run returns their IDs.
func (f *Fleet) Run(hosts Selection, what Call, report func(*Return) (goOn bool)) (spared []string) {
	var reporting sync.Mutex
	stopped := false
	each(hosts, min(cmp.Or(what.Width, f.atOnce), f.atOnce), func(m *Member) {
		reporting.Lock()
		skip := stopped
		if skip {
			spared = append(spared, m.ID)
		}
		if reporting.Unlock(); skip {
			m.hangUp()
			return
		}
		answer := m.run(what)
		m.hangUp()
		reporting.Lock()
		defer reporting.Unlock()
		stopped = !report(answer) || stopped
	})
	slices.Sort(spared)
	return spared
}

func each(hosts Selection, atOnce int, work func(*Member)) {
	slots := make(chan struct{}, atOnce)
	var all sync.WaitGroup
	for _, m := range hosts {
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			work(m)
		})
	}
	all.Wait()
}
