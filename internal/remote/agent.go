package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/internal/version"
)

var errLost = errors.New("cut off from the process that started it")

// Agent is the end that does the work. It is a fileserver.Backend.
type Agent struct {
	*link
	Job *Job
	// Context ends when the control says so, or is gone.
	Context context.Context

	asking  sync.Mutex
	replies chan message
	known   sync.Map // answers about files, which hold for the run
}

// Accept greets the control and waits for its job.
func Accept(ctx context.Context, in io.Reader, out io.Writer) (*Agent, error) {
	if _, err := io.WriteString(out, greeting+version.Pinch+"\n"); err != nil {
		return nil, err
	}
	a := &Agent{link: newLink(in, out), replies: make(chan message, 1)}
	first, err := a.receive()
	if err != nil || first.kind() != "job" || len(value.Strings(first.at(1))) == 0 {
		return nil, errors.New("an agent is started by pinch itself, which sends it a job")
	}
	var cancel context.CancelCauseFunc
	a.Job = jobOf(first)
	a.Context, cancel = context.WithCancelCause(ctx)
	go a.listen(cancel)
	if a.Job.Pulse > 0 {
		go a.beat()
	}
	return a, nil
}

// beat goes on after a stop, since the control still waits for the report.
func (a *Agent) beat() {
	for time.Sleep(a.Job.Pulse); a.send("pulse") == nil; {
		time.Sleep(a.Job.Pulse)
	}
}

func (a *Agent) listen(cancel context.CancelCauseFunc) {
	defer close(a.replies)
	for {
		switch m, err := a.receive(); {
		case err != nil:
			cancel(errLost)
			return
		case m.kind() == "stop":
			cancel(errors.New(m.text(1)))
		default:
			a.replies <- m
		}
	}
}

// ask returns the control's answer. grains, if set, are those that it may ask about meanwhile.
func (a *Agent) ask(grains *value.Dict, kind string, fields ...value.Value) (value.Value, error) {
	a.asking.Lock()
	defer a.asking.Unlock()
	if err := a.send(kind, fields...); err != nil {
		return nil, err
	}
	for reply := range a.replies {
		switch reply.kind() {
		case "grain":
			if err := a.send("answer", grains.Get(reply.text(1))); err != nil {
				return nil, err
			}
		case "answer":
			return reply.at(1), nil
		default:
			if value.Truth(reply.at(2)) {
				return nil, fs.ErrNotExist
			}
			return nil, errors.New(reply.text(1))
		}
	}
	return nil, fmt.Errorf("the run was %w", errLost)
}

// CompilePillar has the control compile this host's pillar.
func (a *Agent) CompilePillar(c *minion.Context, under, override *value.Dict) (*value.Dict, error) {
	ready, slow := value.NewDict(), value.NewList()
	for name := range c.Grains.Iterate() {
		if c.Grains.IsLazy(name) {
			slow.Append(name)
		} else {
			ready.Put(name, c.Grains.Lookup(name))
		}
	}
	seed, _ := c.Pillar() // It is the one that templates see meanwhile, and needs no compiling.
	answer, err := a.ask(c.Grains, "pillar", ready, slow, c.Opts.Get("saltenv"), c.Opts.Get("pillarenv"), seed, under, override)
	if err != nil {
		return nil, err
	}
	fields := asMessage(answer)
	for _, secret := range value.Strings(fields.at(1)) {
		c.Secrets.Add(secret)
	}
	return fields.dict(0).Clone(), nil
}

// Log is a sink for the agent's log. What cannot be sent is lost with the control.
func (a *Agent) Log(level diag.Level, text string) {
	_ = a.send("log", value.Int(level), value.String(text))
}

// Progress passes on a state's line.
func (a *Agent) Progress(line string) { _ = a.send("progress", value.String(line)) }

// Finish ends the job.
func (a *Agent) Finish(o Outcome) error {
	err := a.send("done", o.Result, value.Int(o.Retcode), value.String(o.Failure))
	if err != nil {
		return errors.Join(err, a.send("done", nil, value.Int(1), value.String("cannot send the result: "+err.Error())))
	}
	return nil
}
