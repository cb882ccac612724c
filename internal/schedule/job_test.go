package schedule

import (
	"testing"
	"time"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/yaml"
)

func TestFirstTwoRuns(t *testing.T) {
	friday := time.Date(2030, 3, 1, 12, 0, 0, 0, time.Local)
	for written, want := range map[string]string{
		"minutes: 30, hours: 1":                  "Fri 12:00:00, Fri 13:30:00",
		"seconds: 5, run_on_start: False":        "Fri 12:00:05, Fri 12:00:10",
		"cron: '*/15 3 * * *'":                   "Sat 03:00:00, Sat 03:15:00",
		"cron: '@daily', run_on_start: True":     "Fri 12:00:00, Sat 00:00:00",
		"when: ['Monday 5:30pm', 'Sunday 3 AM']": "Sun 03:00:00, Mon 17:30:00",
		"when: '17:00:09'":                       "Fri 17:00:09, Sat 17:00:09",
		"once: '2030-03-02T01:02:03'":            "Sat 01:02:03, Mon 00:00:00", // The zero time.
	} {
		entry, err := yaml.Load(&diag.Source{Text: "{function: test.ping, " + written + "}"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		job, err := Parse("j", entry.(*value.Dict))
		if err != nil {
			t.Fatal(err)
		}
		first := job.First(friday)
		if got := first.Format("Mon 15:04:05, ") + job.Next(first).Format("Mon 15:04:05"); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}
