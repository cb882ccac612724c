package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/internal/version"
)

// control serves one agent.
type control struct {
	*link
	c   *minion.Context
	job *Job
	// withheld holds pairs: what the agent was told, and the pillar's real fault.
	withheld []string
	// askingGrain keeps the goroutines of one pillar's compilation apart.
	askingGrain sync.Mutex
	reading     openFile
}

// Control gives a job to the agent at the other end of in and out, and serves
// it until it ends. c has the tree, the pillar's sources, the log and
// Progress. If the job's options name an ID, the agent gets that ID's pillar
// whatever it claims to be.
func Control(c *minion.Context, in io.Reader, out io.Writer, job *Job) (Outcome, error) {
	k := &control{link: newLink(in, out), c: c, job: job}
	if job.Distant {
		k.mostIn = mostFromAfar
	}
	defer k.reading.close()
	theirs, err := k.awaitGreeting()
	if err != nil {
		return Outcome{}, fmt.Errorf("pinch did not start there: %w", err)
	}
	if theirs != version.Pinch {
		return Outcome{}, fmt.Errorf("pinch there is version %s, and here %s", diag.Printable(theirs), version.Pinch)
	}
	if err := k.send("job", job.fields()...); err != nil {
		return Outcome{}, err
	}
	// The agent then ends its children and reports. If it is gone, receive says so.
	defer context.AfterFunc(c.Host.Context, func() { _ = k.send("stop", value.String(context.Cause(c.Host.Context).Error())) })()
	for {
		m, err := k.next()
		if err != nil {
			return Outcome{}, fmt.Errorf("the run ended with no result: %w", err)
		}
		if m.kind() == "done" {
			return k.restore(Outcome{m.at(1), int(m.number(2)), m.text(3)}), nil
		}
		if answer, err := k.answer(m); err != nil {
			_ = k.send("failure", value.String(k.c.Secrets.Text(err.Error())), value.Bool(fileserver.IsAbsent(err))) // The next receive reports a lost agent.
		} else if err := k.send("answer", answer); err != nil {
			_ = k.send("failure", value.String(err.Error()))
		}
	}
}

// next returns the next message that is not just news.
func (k *control) next() (message, error) {
	for {
		switch m, err := k.receive(); {
		case errors.Is(err, io.EOF):
			return nil, errors.New("the connection was closed")
		case m.kind() == "pulse":
		case m.kind() == "log":
			k.c.Log.Logf(min(max(diag.Level(m.number(1)), diag.LevelAll), diag.LevelCritical), "%s", m.text(2))
		case m.kind() == "progress":
			if k.c.Progress != nil {
				k.c.Progress(m.text(1))
			}
		default:
			return m, err
		}
	}
}

func (k *control) answer(m message) (value.Value, error) {
	switch m.kind() {
	case "envs":
		return value.StringList(k.c.Files.Envs()...), k.c.Files.Err()
	case "roots":
		return k.describeRoots(m.text(1))
	case "lookup", "children", "read":
		return k.serveFile(m)
	case "pillar":
		return k.compilePillar(m)
	}
	return nil, fmt.Errorf("there is no question '%s'", m.kind())
}

// compilePillar returns the pillar, and those of its texts that were decrypted.
func (k *control) compilePillar(m message) (value.Value, error) {
	grains := m.dict(1).Clone()
	for _, name := range value.Strings(m.at(2)) {
		grains.SetLazy(name, func() value.Value { return k.askGrain(name) })
	}
	if id := k.job.Options.Get("id"); id != nil {
		grains.Set("id", id)
	}
	c := k.c.As(grains).WithPillar(m.dict(5).Clone())
	c.Opts.Set("saltenv", m.at(3)).Set("pillarenv", m.at(4))
	pillar, err := c.CompilePillar(c, m.dict(6), m.dict(7))
	if err != nil {
		return nil, k.withhold(err)
	}
	secrets := value.NewList()
	nested.MapLeaves(pillar, func(leaf value.Value) value.Value {
		if text, ok := leaf.(value.String); ok && c.Secrets.Text(string(text)) != string(text) {
			secrets.Append(text)
		}
		return leaf
	})
	return value.Tuple{pillar, secrets}, nil
}

// withhold keeps a fault of the pillar from a distant agent.
func (k *control) withhold(fault error) error {
	if !k.job.Distant {
		return fault
	}
	const mostKept = 16
	standIn := fmt.Sprintf("(fault %d of the pillar, which the control node keeps)", len(k.withheld)/2+1)
	if len(k.withheld) < 2*mostKept {
		k.withheld = append(k.withheld, standIn, k.c.Secrets.Text(fault.Error()))
	}
	return errors.New(standIn)
}

// restore puts the withheld faults where the agent reports them.
func (k *control) restore(o Outcome) Outcome {
	if len(k.withheld) == 0 {
		return o
	}
	replacer := strings.NewReplacer(k.withheld...)
	o.Failure = replacer.Replace(o.Failure)
	o.Result = nested.MapLeaves(o.Result, func(leaf value.Value) value.Value {
		if text, ok := leaf.(value.String); ok {
			return value.String(replacer.Replace(string(text)))
		}
		return leaf
	})
	return o
}

func (k *control) askGrain(name string) value.Value {
	k.askingGrain.Lock()
	defer k.askingGrain.Unlock()
	if k.send("grain", value.String(name)) != nil {
		return value.None
	}
	answer, _ := k.next() // With the agent lost, nobody gets this pillar.
	return answer.at(1)
}
