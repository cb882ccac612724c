// Package event carries events to and from "pinch watch", over a socket that
// only its owner can open. Each line on it is one JSON object.
package event

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render/json"
)

const (
	socketName = "pinch.sock"
	// mostBytes is the size of the largest event, as in Salt.
	mostBytes = 1 << 20
	patience  = 5 * time.Second
	// DepthVariable tells the programs that a reaction starts how many reactions led to it.
	DepthVariable = "PINCH_EVENT_DEPTH"
	// Reload is the tag that makes "pinch watch" read its configuration again.
	Reload = "pinch/reload"
	// MineFlushed tells it that this host is leaving the mine.
	MineFlushed = "pinch/mine/flushed"
)

// Event is something that happened.
type Event struct {
	Tag  string
	Data *value.Dict
	// Depth counts the reactions that led to it.
	Depth int
}

func (e Event) line() ([]byte, error) {
	data, err := json.Append(nil, value.NewDict().Set("tag", value.String(e.Tag)).Set("data", e.Data).Set("depth", value.Int(e.Depth)), json.Options{Lenient: true})
	if len(data) >= mostBytes {
		return nil, fmt.Errorf("the event is larger than %d MiB", mostBytes>>20)
	}
	return append(data, '\n'), err
}

func parse(line string) (Event, error) {
	loaded, err := json.Load(&diag.Source{Text: line})
	fields, _ := loaded.(*value.Dict)
	if err != nil || fields.Text("tag") == "" {
		return Event{}, errors.New("an event is a JSON object with a tag")
	}
	depth, _ := value.AsInt(fields.Get("depth"))
	return Event{fields.Text("tag"), fields.Dict("data").Clone(), int(depth)}, nil
}

func lines(connection net.Conn) *bufio.Scanner {
	scanner := bufio.NewScanner(connection)
	scanner.Buffer(nil, mostBytes)
	return scanner
}

// socketIn names the socket through an open folder, since its real path may be longer than an address can be.
func socketIn(folder *os.File) string {
	if path := filepath.Join(folder.Name(), socketName); len(path) < 100 {
		return path
	}
	return fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName)
}

// ErrNobody says that "pinch watch" does not run.
var ErrNobody = errors.New("'pinch watch' is not running")

func dial(c *minion.Context) (net.Conn, error) {
	folder, err := os.Open(c.Opts.Text("sock_dir"))
	var connection net.Conn
	if err == nil {
		defer folder.Close()
		connection, err = net.DialTimeout("unix", socketIn(folder), patience)
	}
	if err != nil && !errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("%w: %w", ErrNobody, err)
	}
	return connection, err
}

// Send returns once "pinch watch" has taken the event.
func Send(c *minion.Context, tag string, data *value.Dict) error {
	e := Event{Tag: tag, Data: data.Clone()}
	for _, setting := range slices.Concat(os.Environ(), c.Host.Env) {
		if depth, found := strings.CutPrefix(setting, DepthVariable+"="); found {
			e.Depth, _ = strconv.Atoi(depth)
		}
	}
	line, err := e.line()
	if err != nil {
		return err
	}
	connection, err := dial(c)
	if err != nil {
		return err
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(patience)) // It fails only on a closed connection.
	if _, err := connection.Write(line); err != nil {
		return err
	}
	if answer := lines(connection); !answer.Scan() || answer.Text() != "ok" {
		return errors.Join(fmt.Errorf("'pinch watch' did not take the event: %s", answer.Text()), answer.Err())
	}
	return nil
}

// Report sends an event in the shape that a minion's has on a master.
func Report(c *minion.Context, tag string, data *value.Dict) error {
	return Send(c, tag, value.NewDict().Set("id", value.String(c.Config.ID())).Set("tag", value.String(tag)).Set("data", data.Clone()))
}

// Follow gives each event to hear, until that returns false or the run is interrupted.
func Follow(c *minion.Context, hear func(Event) bool) error {
	connection, err := dial(c)
	if err != nil {
		return err
	}
	defer connection.Close()
	defer context.AfterFunc(c.Host.Context, func() { _ = connection.Close() })()
	if _, err := connection.Write([]byte(followRequest + "\n")); err != nil {
		return err
	}
	for heard := lines(connection); heard.Scan(); {
		if e, err := parse(heard.Text()); err != nil || !hear(e) {
			return err
		}
	}
	if c.Host.Context.Err() != nil {
		return context.Cause(c.Host.Context)
	}
	return errors.New("'pinch watch' has ended")
}
