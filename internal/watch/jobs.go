package watch

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/schedule"
	"pinch/internal/value"
)

func (p *program) readJobs() error {
	return p.eachEntry("schedule", func(name string, entry value.Value) error {
		settings, ok := entry.(*value.Dict)
		if !ok {
			return fmt.Errorf("the job '%s' must be a dictionary, not %s", name, value.TypeName(entry))
		}
		job, err := schedule.Parse(name, settings)
		if err == nil && job.Enabled {
			p.jobs, err = append(p.jobs, job), p.Base.Resolve(job.Function)
		}
		return err
	})
}

// jobRecord outlasts a reload, which a job may cause itself. So that starts no job anew.
type jobRecord struct {
	last    time.Time
	running atomic.Int32
}

func (w *watcher) keepTime(ctx context.Context, job *schedule.Job) {
	stored, _ := w.records.LoadOrStore(job.Name, &jobRecord{})
	record := stored.(*jobRecord)
	due := job.First(time.Now())
	if !record.last.IsZero() {
		due = job.Next(record.last)
	}
	for ; !due.IsZero(); due = job.Next(record.last) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(due.Add(job.Delay()))):
		}
		// After a long pause, such as a suspension, the missed runs are not made up.
		if record.last = due; time.Now().After(job.Next(due)) {
			record.last = time.Now()
		}
		if int(record.running.Load()) >= cmp.Or(job.MaxRunning, 1) {
			w.log().Infof("Skipping the job '%s', which is still running", job.Name)
			continue
		}
		record.running.Add(1)
		w.working.Go(func() {
			defer record.running.Add(-1)
			w.work("The job '"+job.Name+"'", 0, func(c *minion.Context) error {
				return perform(c, job.Function, call.Args{Positional: value.DeepCopy(value.Tuple(job.Args)).(value.Tuple), Keywords: job.Keywords.DeepCopy()})
			})
		})
	}
}
