package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/remote"
	"pinch/internal/roster"
	"pinch/internal/value"
)

// Member is one host of a fleet, with its connection.
type Member struct {
	*roster.Host
	fleet *Fleet
	line  *connection
	// fault, if set, is the answer to every call.
	fault error
	// passedOver says that it does not match the target after all.
	passedOver bool
}

func (m *Member) hangUp() {
	if m.line != nil {
		m.line.close(errors.New("the call is over"))
	}
}

func (m *Member) run(what Call) *Return {
	outcome, err := m.attempt(what)
	if err == nil && outcome.Failure != "" {
		err = errors.New(outcome.Failure)
	}
	answer := &Return{ID: m.ID, Value: value.OrNone(outcome.Result), Retcode: outcome.Retcode, Err: err}
	if err != nil {
		answer.Value, answer.Retcode = value.String(err.Error()), cmp.Or(outcome.Retcode, failed)
	}
	if answer.Unreachable() {
		answer.Retcode = unreachable
	}
	return answer
}

func (m *Member) attempt(what Call) (outcome remote.Outcome, err error) {
	if m.fault != nil {
		return outcome, m.fault
	}
	if cause := context.Cause(m.fleet.ctx); cause != nil {
		return outcome, fmt.Errorf("not started, since the run was %w", cause)
	}
	if m.line == nil || m.line.broken() != nil {
		if m.line, err = m.logIn(); err != nil {
			return outcome, &loginError{err}
		}
		if !what.Raw {
			if err := m.preFlight(); err != nil {
				return outcome, err
			}
		}
	}
	if what.Raw {
		result, err := m.line.run(m.fleet.ctx, strings.Join(what.Line, " "), "")
		return remote.Outcome{Result: result.value(), Retcode: result.code}, err
	}
	sh, err := m.startAgent()
	if err != nil {
		return outcome, err
	}
	defer sh.close()
	job := &remote.Job{Line: what.Line, Unparsed: what.Unparsed, Args: what.Args, Options: m.options(), Distant: true}
	job.Pulse = max(m.line.timeout/4, 50*time.Millisecond)
	if outcome, err = remote.Control(m.context(), sh.output, sh, job); err != nil {
		return outcome, sh.explain(err)
	}
	if m.wipes() {
		sh.await()
	}
	return outcome, nil
}

// context is the control node's, with a log that says which host speaks.
func (m *Member) context() *minion.Context {
	master := m.fleet.c
	c := *master
	c.Minion, c.Opts = new(*c.Minion), master.Opts.Clone()
	c.Opts.Delete("grains")
	c.Opts = c.Opts.DeepCopy() // What one host's pillar does to them must not show in another's.
	c.Progress, c.Log = nil, &diag.Log{}
	c.Log.AddSink(diag.LevelAll, func(level diag.Level, text string) { master.Log.Logf(level, "%s: %s", m.ID, text) })
	return &c
}

// options are all that a host learns of the control node's configuration.
func (m *Member) options() *value.Dict {
	c := m.fleet.c
	sent := slices.Concat(config.TreeOptions(), strings.Fields("log_level log_level_logfile strict test state_queue mask_secrets cache"))
	options := value.NewDict()
	for key := range c.Config.Given.Iterate() {
		name := value.Str(key)
		if slices.Contains(sent, name) || strings.HasPrefix(name, "cache.redis.") || strings.HasPrefix(name, "consul.") || strings.HasPrefix(name, "mine_") {
			options.Set(name, value.DeepCopy(c.Opts.Get(name)))
		}
	}
	options.Set("nodegroups", m.fleet.nodegroups()).Set("grains", c.Opts.Dict("ssh_grains").DeepCopy())
	own := value.NewDict().Set("grains", m.Grains.Clone())
	if m.MineFunctions != nil {
		own.Set("mine_functions", m.MineFunctions)
	}
	for _, layer := range []*value.Dict{c.Opts.Dict("ssh_minion_opts"), m.MinionOpts, own} {
		nested.Update(options, layer.DeepCopy(), false)
	}
	return options.Set("id", value.String(m.ID))
}
