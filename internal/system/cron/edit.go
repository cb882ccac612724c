package cron

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Outcome is what an edit did, in Salt's word.
type Outcome string

// The outcomes.
const (
	Present Outcome = "present"
	New     Outcome = "new"
	Updated Outcome = "updated"
	Absent  Outcome = "absent"
	Removed Outcome = "removed"
)

// Job is a job as it should be.
type Job struct {
	// When is one word such as "@daily", or five fields. A field may be
	// "random" or "LOW:HIGH", for a number that is drawn once.
	When                []string
	Command, Identifier string
	// Comment, if nil, stays as it is.
	Comment  *string
	Disabled bool
}

// Is reports whether an entry is the job of this identifier or, having none, of this command.
func (e Entry) Is(command, identifier string) bool {
	if e.Identifier == "" {
		return e.Kind != Variable && e.Command == command
	}
	return e.Identifier == identifier
}

// SetJob adds a job, or brings it up to date.
func (t *Tab) SetJob(job Job) (Outcome, error) {
	if job.Command == "" || strings.ContainsAny(job.Command+job.Identifier, "\r\n") {
		return "", errors.New("the command and the identifier of a cron job must each be one line")
	}
	var old Entry
	entries := t.Entries()
	found := slices.IndexFunc(entries, func(e Entry) bool { return e.Is(job.Command, job.Identifier) })
	if found >= 0 {
		old = entries[found]
	}
	e := Entry{Kind: Timed, Command: job.Command, Identifier: job.Identifier, Comment: old.Comment, Disabled: job.Disabled}
	if len(job.When) == 1 {
		e.Kind = Special
	}
	if job.Comment != nil {
		e.Comment = new(strings.TrimSpace(*job.Comment))
	}
	for i, field := range job.When {
		if field == "" || strings.ContainsAny(field, " \t\r\n") {
			return "", fmt.Errorf("%q cannot be a field of a cron job's time", field)
		}
		if e.When = append(e.When, field); e.Kind == Timed {
			e.When[i] = settle(i, strings.ToLower(field), old)
		}
	}
	switch {
	case found < 0:
		t.add(e)
		return New, nil
	case slices.Equal(e.lines(), old.lines()), slices.Equal(e.lines(), t.Lines()[old.start:old.stop]):
		return Present, nil
	}
	t.Replace(old.start, old.stop)
	t.add(e)
	return Updated, nil
}

// settle draws the number of a random field, unless the old job has one that fits.
func settle(i int, field string, old Entry) string {
	low, high := []int{0, 0, 1, 1, 0}[i], []int{59, 23, 28, 12, 6}[i]
	if field != "random" {
		if _, err := fmt.Sscanf(field, "%d:%d", &low, &high); err != nil {
			return field
		}
		low, high = min(low, high), max(low, high)
	}
	if old.Kind == Timed {
		n, err := strconv.Atoi(old.When[i])
		if field == "random" && old.When[i] != "*" || err == nil && low <= n && n <= high {
			return old.When[i]
		}
	}
	return strconv.Itoa(low + rand.IntN(min(high-low, 59)+1))
}

// RemoveJob removes a job of a kind. Each field of when that is not "" must match too.
func (t *Tab) RemoveJob(kind Kind, command, identifier string, when ...string) Outcome {
	return t.remove(func(e Entry) bool {
		if e.Kind != kind || !e.Is(command, identifier) {
			return false
		}
		for i, field := range when {
			if field != "" && field != e.When[i] && (field != "random" || e.When[i] == "*") {
				return false
			}
		}
		return true
	})
}

func (t *Tab) remove(match func(Entry) bool) Outcome {
	outcome := Absent
	for _, e := range slices.Backward(t.Entries()) {
		if match(e) {
			t.Replace(e.start, e.stop)
			outcome = Removed
		}
	}
	return outcome
}

// SetVariable sets a variable for all jobs.
func (t *Tab) SetVariable(name, text string) (Outcome, error) {
	if name == "" || strings.ContainsAny(name, "= \t") || strings.ContainsAny(name+text, "\r\n") {
		return "", fmt.Errorf("the cron variable %q must have a name of one word, and a value of one line", name)
	}
	same := func(e Entry) bool { return e.Name == name && e.Value == cmp.Or(text, `""`) }
	if slices.ContainsFunc(t.Entries(), same) {
		return Present, nil
	}
	outcome := New
	if t.RemoveVariable(name) == Removed {
		outcome = Updated
	}
	t.add(Entry{Kind: Variable, Name: name, Value: text})
	return outcome, nil
}

// RemoveVariable removes a variable.
func (t *Tab) RemoveVariable(name string) Outcome {
	return t.remove(func(e Entry) bool { return e.Kind == Variable && e.Name == name })
}
