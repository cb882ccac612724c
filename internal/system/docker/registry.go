package docker

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/json"
)

// Pull downloads an image.
func (e Engine) Pull(image string) system.Action {
	return e.withLogin(image, "/images/create?fromImage="+url.QueryEscape(Tagged(image)))
}

// Push uploads an image, or with no tag all of that name.
func (e Engine) Push(image string) system.Action {
	return e.withLogin(image, Images.path(image)+"/push")
}

// LogIn has the client check and store a login. The registry "hub" is Docker's own.
func (e Engine) LogIn(registry, user, password string) system.Action {
	login := Client().Fed(password).With("--host="+e.address(), "login", "--username="+user, "--password-stdin")
	if strings.EqualFold(registry, "hub") {
		return login.Action()
	}
	return login.ActionOn(registry)
}

// withLogin is a transfer with the login that is stored for an image's registry.
func (e Engine) withLogin(image, path string) system.Action {
	return func(w system.Writer) error {
		login, err := storedLogin(w.Host(), image)
		if err == nil {
			_, err = e.transfer(w, path, nil, http.Header{"X-Registry-Auth": {login}})
		}
		return err
	}
}

func storedLogin(h *system.Host, image string) (string, error) {
	registry, _, hasPath := strings.Cut(image, "/")
	if !hasPath || !strings.ContainsAny(registry, ".:") && registry != "localhost" || registry == "docker.io" {
		registry = "https://index.docker.io/v1/"
	}
	settings, _ := files.ReadFile(h, os.Getenv("HOME")+"/.docker/config.json") // Without it, there is no login.
	pair, _ := base64.StdEncoding.DecodeString(object(string(settings)).Dict("auths").Dict(registry).Text("auth"))
	user, password, _ := strings.Cut(string(pair), ":")
	login, err := json.Dump(value.NewDict().Set("username", value.String(user)).Set("password", value.String(password)), json.Options{})
	return base64.URLEncoding.EncodeToString([]byte(login)), err
}
