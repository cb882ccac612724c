package watch

import (
	"context"
	"errors"
	"time"

	"pinch/internal/call"
	"pinch/internal/mine"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// minePatience is the pause between two looks at whether the store still has this host.
const minePatience = 5 * time.Second

// keepMine publishes every mine_interval. It also does so soon after a failure,
// and when the store has lost this host, as a Redis that restarts does.
func (w *watcher) keepMine(ctx context.Context, p *program) {
	minutes, _ := value.AsFloat(p.Base.Opts.Get("mine_interval"))
	interval := max(time.Duration(minutes*float64(time.Minute)), 100*time.Millisecond)
	for due, failing := time.Now(), false; ctx.Err() == nil; {
		c := *p.Base
		c.Host = p.Base.Host.Fresh(ctx)
		if !time.Now().Before(due) || !w.flushed.Load() && isLost(&c) {
			w.work("Publishing to the mine", 0, func(c *minion.Context) error {
				_, err := c.Call("mine.update", call.Args{})
				known := failing
				if failing = err != nil; !failing {
					due = time.Now().Add(interval)
					w.flushed.Store(false)
				} else if known {
					return nil
				}
				return err
			})
		}
		_ = errors.Join(c.Host.Close(), c.Host.Sleep(min(interval, minePatience))) // The loop's condition sees an interruption.
	}
}

func isLost(c *minion.Context) bool {
	m, err := mine.Open(c)
	return err == nil && m.Lacks(c)
}
