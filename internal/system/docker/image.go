package docker

import (
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/json"
)

// Tagged returns an image's name with a tag: without one, a pull takes them all.
func Tagged(image string) string {
	if strings.ContainsAny(path.Base(image), ":@") {
		return image
	}
	return image + ":latest"
}

// Pull downloads an image, with the login that `docker login` stored for its registry.
func (e Engine) Pull(image string) system.Action {
	return func(w system.Writer) error {
		login, err := storedLogin(w.Host(), image)
		if err != nil {
			return err
		}
		return e.transfer(w, "/images/create?fromImage="+url.QueryEscape(Tagged(image)), nil, http.Header{"X-Registry-Auth": {login}})
	}
}

// Load reads images from an archive of `docker save`.
func (e Engine) Load(archive files.Content) system.Action {
	return func(w system.Writer) error {
		reader, err := archive.Open()
		if err != nil {
			return err
		}
		defer reader.Close()
		return e.transfer(w, "/images/load", reader, http.Header{"Content-Type": {"application/x-tar"}})
	}
}

// transfer looks through the progress reports, where a late failure hides behind the status 200.
func (e Engine) transfer(w system.Writer, path string, body io.Reader, header http.Header) error {
	progress, err := e.send(w.Host(), http.MethodPost, path, body, header)
	for line := range strings.Lines(progress) {
		if message := object(line).Dict("errorDetail").Text("message"); message != "" {
			return errors.New("Docker: " + message)
		}
	}
	return err
}

func storedLogin(h *system.Host, image string) (string, error) {
	registry, _, hasPath := strings.Cut(image, "/")
	if !hasPath || !strings.ContainsAny(registry, ".:") && registry != "localhost" || registry == "docker.io" {
		registry = "https://index.docker.io/v1/"
	}
	settings, _ := files.ReadFile(h, os.Getenv("HOME")+"/.docker/config.json") // Without it, the pull is anonymous.
	pair, _ := base64.StdEncoding.DecodeString(object(string(settings)).Dict("auths").Dict(registry).Text("auth"))
	user, password, _ := strings.Cut(string(pair), ":")
	login, err := json.Dump(value.NewDict().Set("username", value.String(user)).Set("password", value.String(password)), json.Options{})
	return base64.URLEncoding.EncodeToString([]byte(login)), err
}
