package nss

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"pinch/internal/system"
)

// Database is the users or the groups. A lookup gives nil for an absent entry.
type Database[T any] struct {
	name, path string
	// filesOnly leaves out the other sources, which are this host's.
	filesOnly  bool
	parseEntry func(fields []string) (entry *T, id int)
	file       system.Parsed[*table[T]]
	sources    system.Parsed[[]string]

	mu         sync.Mutex
	generation uint64
	answers    map[string]*table[T]
}

type table[T any] struct {
	entries []*T
	byName  map[string]*T
	byID    map[int]*T
}

func open[T any](h *system.Host, name string, parseEntry func([]string) (*T, int)) *Database[T] {
	if h.Root == "" {
		return system.Shared(h, func() *Database[T] { return newDatabase(name, parseEntry) })
	}
	d := newDatabase(name, parseEntry)
	d.path, d.filesOnly = filepath.Join(h.Root, d.path), true
	return d
}

func newDatabase[T any](name string, parseEntry func([]string) (*T, int)) *Database[T] {
	return &Database[T]{name: name, path: "/etc/" + name, parseEntry: parseEntry}
}

// ByName returns the entry of that name.
func (d *Database[T]) ByName(h *system.Host, name string) (*T, error) {
	return d.find(h, name, func(t *table[T]) *T { return t.byName[name] })
}

// ByID returns the first entry with that ID.
func (d *Database[T]) ByID(h *system.Host, id int) (*T, error) {
	return d.find(h, strconv.Itoa(id), func(t *table[T]) *T { return t.byID[id] })
}

// Local returns the entries of the file under /etc.
func (d *Database[T]) Local() ([]*T, error) {
	local, err := d.file.Get(d.path, d.parse)
	if err != nil {
		return nil, err
	}
	return local.entries, nil
}

// All returns the entries of every source that can be listed.
func (d *Database[T]) All(h *system.Host) ([]*T, error) {
	if !d.hasDirectory() {
		return d.Local()
	}
	answer, err := getent(h, d.name)
	return d.parse([]byte(answer)).entries, err
}

func (d *Database[T]) find(h *system.Host, key string, pick func(*table[T]) *T) (*T, error) {
	local, err := d.file.Get(d.path, d.parse)
	if err != nil {
		return nil, err
	}
	if entry := pick(local); entry != nil || key == "" || strings.ContainsRune(key, 0) || len(d.otherSources()) == 0 {
		return entry, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.answers == nil || d.generation != h.Generation() {
		d.answers, d.generation = map[string]*table[T]{}, h.Generation()
	}
	if d.answers[key] == nil {
		answer, err := getent(h, d.name, key)
		if err != nil {
			return nil, err
		}
		d.answers[key] = d.parse([]byte(answer))
	}
	return pick(d.answers[key]), nil
}

func (d *Database[T]) parse(data []byte) *table[T] {
	t := &table[T]{byName: map[string]*T{}, byID: map[int]*T{}}
	for line := range strings.SplitSeq(string(data), "\n") {
		if line = strings.TrimLeft(line, " \t"); line == "" || strings.ContainsRune("#+-", rune(line[0])) {
			continue
		}
		fields := strings.Split(line, ":")
		entry, id := d.parseEntry(fields)
		if entry == nil {
			continue
		}
		t.entries = append(t.entries, entry)
		if t.byName[fields[0]] == nil {
			t.byName[fields[0]] = entry
		}
		if t.byID[id] == nil {
			t.byID[id] = entry
		}
	}
	return t
}

// otherSources returns what nsswitch.conf lists besides the files.
func (d *Database[T]) otherSources() []string {
	if d.filesOnly {
		return nil
	}
	sources, _ := d.sources.Get("/etc/nsswitch.conf", func(data []byte) []string { // Unreadable means files alone.
		for line := range strings.Lines(string(data)) {
			line, _, _ = strings.Cut(line, "#")
			if list, ok := strings.CutPrefix(strings.TrimSpace(line), d.name+":"); ok {
				return slices.DeleteFunc(strings.Fields(list), func(word string) bool {
					return word == "files" || strings.ContainsAny(word, "[=]")
				})
			}
		}
		return nil
	})
	return sources
}

// hasDirectory reports whether a source such as LDAP is in use. Most hosts list
// "systemd", whose few dynamic accounts are not worth a child process for each user.
func (d *Database[T]) hasDirectory() bool {
	return slices.ContainsFunc(d.otherSources(), func(source string) bool { return source != "systemd" })
}

// directoryDeadline bounds the wait for a directory server that does not answer.
const directoryDeadline = 30 * time.Second

func getent(h *system.Host, database string, keys ...string) (string, error) {
	ctx, cancel := context.WithTimeout(h.Context, directoryDeadline)
	defer cancel()
	answer, err := exec.CommandContext(ctx, "getent", append([]string{"--", database}, keys...)...).Output()
	if ctx.Err() != nil {
		return "", fmt.Errorf("getent %s did not answer: %w", database, context.Cause(ctx))
	}
	if _, absent := errors.AsType[*exec.ExitError](err); absent || errors.Is(err, exec.ErrNotFound) {
		return "", nil
	}
	return string(answer), err
}
