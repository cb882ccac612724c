package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pinch/converge"
	"pinch/internal/beacon"
	"pinch/internal/event"
	"pinch/internal/value"
)

func (p *program) readBeacons() error {
	return p.eachEntry("beacons", func(name string, settings value.Value) error {
		b, err := beacon.Open(p.Base, name, settings, p.Foreign)
		if err != nil {
			return fmt.Errorf("the beacon '%s': %w", name, err)
		}
		if b != nil {
			p.beacons = append(p.beacons, b)
		}
		return nil
	})
}

// observe logs a fault when it starts and when it ends, not at every look.
func (w *watcher) observe(ctx context.Context, p *program, b *beacon.Beacon) {
	for fault := ""; ctx.Err() == nil; {
		c := *p.Base
		c.Host = p.Base.Host.Fresh(ctx)
		seen, err := b.Look(&c)
		if len(seen) > 0 && (!b.Quiet || !converge.Running(c.Config.RootDir())) {
			for _, data := range seen {
				w.fire(b, c.Config.ID(), data.Clone())
			}
		}
		pause := b.Interval
		if err = errors.Join(err, c.Host.Close()); err != nil {
			if pause = max(pause, 100*time.Millisecond); err.Error() != fault && ctx.Err() == nil {
				c.Log.Errorf("The beacon '%s' failed: %v", b.Name, err)
			}
			fault = err.Error()
		} else if fault != "" {
			c.Log.Warnf("The beacon '%s' works again", b.Name)
			fault = ""
		}
		_ = c.Host.Sleep(pause) // The loop's condition sees an interruption.
	}
}

func (w *watcher) fire(b *beacon.Beacon, id string, data *value.Dict) {
	e := event.Event{Tag: fmt.Sprintf("salt/beacon/%s/%s/%s", id, b.Name, data.Text("tag")), Data: data}
	if data.Delete("tag"); !data.Has("id") {
		data.Set("id", value.String(id))
	}
	if b.Echoes {
		e.Depth = w.reactor.echoDepth(e.Tag)
	}
	_ = w.bus.Fire(e) // The reactor counts and logs what it drops.
}
