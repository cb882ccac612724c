package docker

import (
	"cmp"
	"encoding/binary"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Launch holds the arguments that describe a new container.
type Launch struct {
	Image    string       `arg:"image" doc:"Its image, which is pulled if it is missing."`
	Name     string       `arg:"name=None" doc:"Its name."`
	_        call.Ignored `arg:"skip_translate=None"`
	_        call.Ignored `arg:"ignore_collisions=False"`
	_        call.Ignored `arg:"validate_ip_addrs=True"`
	_        call.Ignored `arg:"client_timeout=60"`
	Settings *value.Dict  `arg:"**kwargs" doc:"Its settings, as for docker_container.running."`
}

// Make creates the container, and gives its ID and name.
func (e Engine) Make(w system.Writer, l Launch) (*value.Dict, error) {
	want, err := NewContainer(l.Settings)
	if err != nil {
		return nil, err
	}
	image, err := e.Inspect(w.Host(), Images, l.Image)
	if image == nil && err == nil {
		err = e.Pull(l.Image)(w)
	}
	if err != nil {
		return nil, err
	}
	id, err := e.CreateContainer(w, l.Name, want.Description(l.Image))
	if err != nil {
		return nil, err
	}
	made, err := e.Inspect(w.Host(), Containers, id)
	return texts("Id", id, "Name", strings.TrimPrefix(made.Text("Name"), "/")), err
}

// Errand holds the arguments that say how a container is run once.
type Errand struct {
	Background bool `arg:"bg=False" doc:"Do not wait for it."`
	Replace    bool `arg:"replace=False" doc:"First remove a container of that name."`
	Force      bool `arg:"force=False" doc:"Remove that one although it runs."`
}

// Run makes a container and starts it. Unless that is in the background, the answer has its "ExitCode" and "Logs".
func (e Engine) Run(w system.Writer, l Launch, how Errand) (*value.Dict, error) {
	l.Settings = l.Settings.Clone()
	discard := !how.Background && value.Truth(cmp.Or(l.Settings.Delete("auto_remove"), l.Settings.Delete("rm"))) // The daemon would take the logs with it.
	if how.Replace && l.Name != "" {
		if old, _ := e.Inspect(w.Host(), Containers, l.Name); old != nil { // Make reports an engine that is down.
			if err := e.Remove(Containers, old.Text("Id"), how.Force)(w); err != nil {
				return nil, err
			}
		}
	}
	made, err := e.Make(w, l)
	if err != nil {
		return nil, err
	}
	id := made.Text("Id")
	if err = e.Command(Containers, id, "start", nil)(w); err == nil && !how.Background {
		var code value.Value
		if code, err = e.Wait(w, id); err == nil {
			var logs string
			logs, err = e.Logs(w.Host(), id, url.Values{"stdout": {"1"}, "stderr": {"1"}})
			made.Set("ExitCode", code).Set("Logs", value.String(logs))
		}
	}
	if discard {
		err = cmp.Or(err, e.Remove(Containers, id, true)(w))
	}
	return made, err
}

// Wait gives the exit status of a container, once it has one.
func (e Engine) Wait(w system.Writer, id string) (value.Value, error) {
	answer, err := e.Post(w, Containers.path(id)+"/wait", nil)
	return answer.Get("StatusCode"), err
}

// Logs gives what a container has printed.
func (e Engine) Logs(h *system.Host, id string, query url.Values) (string, error) {
	stream, err := e.send(h, http.MethodGet, Containers.path(id)+"/logs?"+query.Encode(), nil, http.Header{})
	var both strings.Builder
	unframe(stream, &both, &both)
	return both.String(), err
}

// Exec runs a command in a container.
func (e Engine) Exec(w system.Writer, id string, argv []string) (result process.Result, _ error) {
	job, err := e.Post(w, Containers.path(id)+"/exec",
		value.NewDict().Set("Cmd", value.StringList(argv...)).Set("AttachStdout", value.True).Set("AttachStderr", value.True))
	if err != nil {
		return result, err
	}
	path := "/exec/" + job.Text("Id")
	stream, err := e.send(w.Host(), http.MethodPost, path+"/start", strings.NewReader("{}"), http.Header{"Content-Type": {"application/json"}})
	if err != nil {
		return result, err
	}
	var stdout, stderr strings.Builder
	unframe(stream, &stdout, &stderr)
	answer, err := e.Get(w.Host(), path+"/json")
	ended, _ := answer.(*value.Dict)
	code, known := value.AsInt(ended.Get("ExitCode"))
	if !known && err == nil {
		err = errors.New("Docker lost the connection to the command, which may still run")
	}
	return process.Result{Code: int(code), Stdout: stdout.String(), Stderr: stderr.String()}, err
}

// unframe splits the streams. A frame starts with the number of its stream, three zeros and its length. A terminal's output has no frames.
func unframe(stream string, stdout, stderr *strings.Builder) {
	const header = 8
	for len(stream) >= header && stream[0] <= 2 && stream[1:4] == "\x00\x00\x00" {
		end, to := min(len(stream), header+int(binary.BigEndian.Uint32([]byte(stream[4:header])))), stdout
		if stream[0] == 2 {
			to = stderr
		}
		to.WriteString(stream[header:end])
		stream = stream[end:]
	}
	stdout.WriteString(stream)
}
