// Package docker manages Docker through its Engine API.
package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/program"
	"pinch/internal/value"
	"pinch/render/json"
)

// Engine is the address of a daemon. By default it is that of DOCKER_HOST, or the usual socket.
type Engine string

// Configured returns the engine that the host's settings name.
func Configured(setting func(name, given string) string) Engine {
	return Engine(setting("docker.url", ""))
}

// Client is the program docker. It tells a tree that Docker is installed, and stores logins.
func Client() program.Program { return program.New("docker", "docker.io") }

// Kind is a kind of object, as the API's paths spell it.
type Kind string

// The kinds.
const (
	Containers Kind = "/containers/"
	Images     Kind = "/images/"
	Networks   Kind = "/networks/"
	Volumes    Kind = "/volumes/"
)

var errNotFound = errors.New("not found")

func (k Kind) path(name string) string { return string(k) + url.PathEscape(name) }

func (e Engine) address() string {
	return cmp.Or(string(e), os.Getenv("DOCKER_HOST"), "unix:///var/run/docker.sock")
}

// open gives an answer that is no failure, for the caller to read and close.
func (e Engine) open(h *system.Host, method, path string, body io.Reader, header http.Header) (*http.Response, error) {
	socket, local := strings.CutPrefix(e.address(), "unix://")
	if !local {
		return nil, fmt.Errorf("pinch reaches Docker only through a unix:// socket, not %s", socket)
	}
	request, err := http.NewRequestWithContext(h.Context, method, "http://docker"+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = header
	transport := http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, system.Missing("Docker does not answer (%v); on Debian it is in the package docker.io", err)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // The status will do.
	message := cmp.Or(object(string(text)).Text("message"), response.Status)
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%w: %s", errNotFound, message)
	}
	return nil, errors.New("Docker: " + message)
}

func (e Engine) send(h *system.Host, method, path string, body io.Reader, header http.Header) (string, error) {
	response, err := e.open(h, method, path, body, header)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

// object gives nil for anything but a JSON object.
func object(text string) *value.Dict {
	parsed, _ := json.Load(&diag.Source{Text: text})
	dict, _ := parsed.(*value.Dict)
	return dict
}

// Get gives the data at a path of the API.
func (e Engine) Get(h *system.Host, path string) (value.Value, error) {
	text, err := e.send(h, http.MethodGet, path, nil, http.Header{})
	if err != nil {
		return nil, err
	}
	return json.Load(&diag.Source{Name: "Docker", Text: text})
}

// Inspect describes an object, and gives nil if there is none of that name.
func (e Engine) Inspect(h *system.Host, kind Kind, name string) (*value.Dict, error) {
	path := kind.path(name)
	if kind == Containers || kind == Images {
		path += "/json"
	}
	answer, err := e.Get(h, path)
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	// The API also takes the start of an ID, so that "db" could find a stranger.
	found, _ := answer.(*value.Dict)
	if kind != Images && strings.TrimPrefix(found.Text("Name"), "/") != name && found.Text("Id") != name {
		return nil, err
	}
	return found, err
}

// Post sends a body, which may be nil, to a path of the API, and gives the answer.
func (e Engine) Post(w system.Writer, path string, body *value.Dict) (*value.Dict, error) {
	var text string
	var err error
	if body != nil {
		if text, err = json.Dump(body, json.Options{}); err != nil {
			return nil, err
		}
	}
	text, err = e.send(w.Host(), http.MethodPost, path, strings.NewReader(text), http.Header{"Content-Type": {"application/json"}})
	return object(text), err
}

// Create makes a network or a volume, and gives the answer.
func (e Engine) Create(w system.Writer, kind Kind, description *value.Dict) (*value.Dict, error) {
	return e.Post(w, string(kind)+"create", description)
}

// Command sends an object a verb, such as "start" or "stop?t=5". The body may be nil.
func (e Engine) Command(kind Kind, name, verb string, body *value.Dict) system.Action {
	return func(w system.Writer) error {
		_, err := e.Post(w, kind.path(name)+"/"+verb, body)
		return err
	}
}

// Signal sends a signal to a container.
func (e Engine) Signal(container, signal string) system.Action {
	return e.Command(Containers, container, "kill?signal="+url.QueryEscape(signal), nil)
}

// Rename gives a container another name.
func (e Engine) Rename(container, name string) system.Action {
	return e.Command(Containers, container, "rename?name="+url.QueryEscape(name), nil)
}

// Remove deletes an object, if it is still there.
func (e Engine) Remove(kind Kind, name string, force bool) system.Action {
	return e.delete(fmt.Sprintf("%s?force=%t", kind.path(name), force))
}

// RemoveContainer is Remove, and may also delete the volumes that have no name.
func (e Engine) RemoveContainer(name string, force, volumes bool) system.Action {
	return e.delete(fmt.Sprintf("%s?force=%t&v=%t", Containers.path(name), force, volumes))
}

func (e Engine) delete(path string) system.Action {
	return func(w system.Writer) error {
		_, err := e.send(w.Host(), http.MethodDelete, path, nil, http.Header{})
		if errors.Is(err, errNotFound) {
			return nil
		}
		return err
	}
}

// CreateContainer makes a container, and gives its ID.
func (e Engine) CreateContainer(w system.Writer, name string, description *value.Dict) (string, error) {
	answer, err := e.Post(w, string(Containers)+"create?name="+url.QueryEscape(name), description)
	return answer.Text("Id"), err
}
