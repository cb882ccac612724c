package docker

import (
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/value"
)

func registries() []*minion.Function {
	return []*minion.Function{
		call.Declare("docker.pull", "Pulls an image, and gives its ID.", func(c *minion.Context, a *transferArgs) (value.Value, error) {
			return obtain(c, a.Image, engine(c).Pull(a.Image))
		}),
		call.Declare("docker.push", "Pushes an image, or with no tag all of that name.", func(c *minion.Context, a *transferArgs) (value.Value, error) {
			return c.Answer(engine(c).Push(a.Image), value.NewDict().Set("retcode", value.Int(0)))
		}),
		call.Declare("docker.login", "Stores the logins of the option `docker-registries`, and of any whose name ends so, for later pulls and pushes.", login),
	}
}

type (
	transferArgs struct {
		Image string       `arg:"image" doc:"The image."`
		_     call.Ignored `arg:"insecure_registry=False"`
	}
	loginArgs struct {
		Registries []string `arg:"*registries" doc:"Only these. 'hub' is Docker's own."`
	}
)

// logins gives the username and the password for each registry.
func logins(c *minion.Context) (*value.Dict, error) {
	const option = "docker-registries"
	all, err := c.Merged(option)
	pillar, _ := c.Pillar() // Merged has given its error.
	for _, layer := range []*value.Dict{pillar, c.Grains, c.Opts} {
		for key := range layer.Iterate() {
			if name := value.Str(key); strings.HasSuffix(name, "-"+option) {
				all.Update(layer.Dict(name))
			}
		}
	}
	return all, err
}

func login(c *minion.Context, a *loginArgs) (value.Value, error) {
	all, err := logins(c)
	if err != nil {
		return nil, err
	}
	if len(a.Registries) == 0 {
		a.Registries = value.Strings(value.NewList(all.Keys()...))
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		results, faults := value.NewDict(), value.NewList()
		for _, registry := range a.Registries {
			user, password := all.Dict(registry).Text("username"), all.Dict(registry).Text("password")
			c.Secrets.Add(password)
			err := fmt.Errorf("docker-registries has no username and password for '%s'", registry)
			if user != "" && password != "" {
				err = engine(c).LogIn(registry, user, password)(w)
				results.Set(registry, value.Bool(err == nil))
			}
			if err != nil {
				faults.Append(value.String(err.Error()))
				c.SetRetcode(1)
			}
		}
		return value.NewDict().Set("retcode", value.Int(min(faults.Len(), 1))).Set("Errors", faults).Set("Results", results), nil
	})
}
