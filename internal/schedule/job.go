// Package schedule reads the jobs that "pinch watch" runs by the clock, and keeps the file that holds them.
package schedule

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Timing are the arguments that say when a job runs. Embed them.
type Timing struct {
	Seconds    float64          `arg:"seconds=0" doc:"Run this often. It adds up with minutes, hours and days."`
	Minutes    float64          `arg:"minutes=0" doc:"See seconds."`
	Hours      float64          `arg:"hours=0" doc:"See seconds."`
	Days       float64          `arg:"days=0" doc:"See seconds."`
	Cron       string           `arg:"cron=None" doc:"Run at the times of this crontab entry."`
	When       []string         `arg:"when=None" doc:"Run at these local times, such as '5:00pm' or 'Monday 17:00'."`
	Once       string           `arg:"once=None" doc:"Run at one local time, such as '2030-04-22T20:21:00'."`
	Splay      value.Value      `arg:"splay=None" doc:"Delay each run at random by up to this many seconds, or between 'start' and 'end'."`
	RunOnStart *bool            `arg:"run_on_start=None" doc:"Also run at once. That is the default for a job with an interval."`
	MaxRunning int              `arg:"maxrunning=1" doc:"Skip a run while this many are under way."`
	Enabled    bool             `arg:"enabled=True" doc:"If False, the job does not run."`
	_          call.Unsupported `arg:"once_fmt=None"`
	_          call.Unsupported `arg:"range=None"`
	_          call.Unsupported `arg:"until=None"`
	_          call.Unsupported `arg:"after=None"`
	_          call.Unsupported `arg:"skip_during_range=None"`
	_          call.Unsupported `arg:"run_after_skip_range=None"`
	_          call.Unsupported `arg:"returner=None"`
	_          call.Ignored     `arg:"return_config=None"`
	_          call.Ignored     `arg:"return_kwargs=None"`
	_          call.Ignored     `arg:"return_job=None"`
	_          call.Ignored     `arg:"jid_include=True"`
	_          call.Ignored     `arg:"metadata=None"`
}

// Job is one entry of the schedule.
type Job struct {
	Function string        `arg:"function"`
	Args     []value.Value `arg:"args=None"`
	Keywords *value.Dict   `arg:"kwargs=None"`
	Name     string        `arg:"name=None"`
	Timing

	interval time.Duration
	times    []cron.Schedule
}

// Parse reads an entry.
func Parse(name string, entry *value.Dict) (*Job, error) {
	job, err := call.Bind[Job]("the job '"+name+"'", call.Args{Keywords: entry})
	if err != nil {
		return nil, err
	}
	job.Name = name
	if err := job.readTimes(); err != nil {
		return nil, fmt.Errorf("the job '%s': %w", name, err)
	}
	return job, nil
}

// instant is a schedule with one time.
type instant time.Time

func (i instant) Next(after time.Time) time.Time {
	if after.Before(time.Time(i)) {
		return time.Time(i)
	}
	return time.Time{}
}

func (j *Job) readTimes() error {
	j.interval = time.Duration((j.Seconds + 60*(j.Minutes+60*(j.Hours+24*j.Days))) * float64(time.Second))
	if j.Cron != "" {
		times, err := cron.ParseStandard(j.Cron)
		if j.times = append(j.times, times); err != nil {
			return fmt.Errorf("cron: %w", err)
		}
	}
	for _, written := range j.When {
		times, err := parseWhen(written)
		if j.times = append(j.times, times); err != nil {
			return err
		}
	}
	if j.Once != "" {
		at, err := time.ParseInLocation("2006-01-02T15:04:05", j.Once, time.Local)
		if j.times = append(j.times, instant(at)); err != nil {
			return fmt.Errorf("once is written as 2030-04-22T20:21:00, not as '%s'", j.Once)
		}
	}
	if j.interval < 0 || (j.interval > 0) == (len(j.times) > 0) {
		return errors.New("it needs either an interval, such as minutes, or one of cron, when and once")
	}
	return nil
}

func parseWhen(written string) (cron.Schedule, error) {
	day, clock := "*", strings.ToLower(strings.TrimSpace(written))
	if first, rest, found := strings.Cut(clock, " "); found && first[0] >= 'a' && len(first) >= 3 {
		day, clock = first[:3], rest
	}
	for _, layout := range []string{"3:04pm", "3pm", "15:04", "15:04:05"} {
		if at, err := time.Parse(layout, strings.ReplaceAll(clock, " ", "")); err == nil {
			fields := cron.NewParser(cron.Second | cron.Minute | cron.Hour | cron.Dow)
			if times, err := fields.Parse(fmt.Sprint(at.Second(), at.Minute(), at.Hour(), " ", day)); err == nil {
				return times, nil
			}
		}
	}
	return nil, fmt.Errorf("when is written as '5:00pm' or 'Monday 17:00', in quotes, not as '%s'", written)
}

// First returns the time of the first run, before any splay.
func (j *Job) First(now time.Time) time.Time {
	if j.RunOnStart == nil && j.interval > 0 || j.RunOnStart != nil && *j.RunOnStart {
		return now
	}
	return j.Next(now)
}

// Next returns the time of the run after a time, or the zero time if there is none.
func (j *Job) Next(after time.Time) (next time.Time) {
	if j.interval > 0 {
		return after.Add(j.interval)
	}
	for _, times := range j.times {
		if at := times.Next(after); !at.IsZero() && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	return next
}

// Delay returns a random splay.
func (j *Job) Delay() time.Duration {
	least := 0.0
	most, _ := value.AsFloat(j.Splay)
	if span, ok := j.Splay.(*value.Dict); ok {
		least, _ = value.AsFloat(span.Get("start"))
		most, _ = value.AsFloat(span.Get("end"))
	}
	return time.Duration((least + rand.Float64()*max(most-least, 0)) * float64(time.Second))
}
