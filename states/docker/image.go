package docker

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

// Image returns the docker_image states.
func Image() []*state.Function {
	return []*state.Function{
		state.Declare("docker_image.present", "Pulls an image, builds it, or loads it from an archive.", imagePresent),
		state.Declare("docker_image.absent", "Removes images.", imageAbsent),
	}
}

type (
	imageArgs struct {
		Name  string `arg:"name" doc:"The image."`
		Tag   string `arg:"tag=None" doc:"Its tag, if the name has none."`
		Load  string `arg:"load=None" doc:"The path or URL of an archive from 'docker save' that holds it."`
		Force bool   `arg:"force=False" doc:"Get it again although it is there."`
		Build string `arg:"build=None" doc:"A folder on this host to build it of."`
		docker.Recipe
		Options *value.Dict      `arg:"kwargs=None" doc:"Salt's place for buildargs and cache."`
		_       call.Unsupported `arg:"sls=None"`
		_       call.Ignored     `arg:"insecure_registry=False"`
		_       call.Ignored     `arg:"client_timeout=60"`
	}
	imagesArgs struct {
		Name   string   `arg:"name=None" doc:"The image."`
		Images []string `arg:"images=None" doc:"Several, in place of name."`
		Force  bool     `arg:"force=False" doc:"Remove one that a stopped container uses."`
	}
)

func imagePresent(c *state.Context, a *imageArgs) (state.Result, error) {
	if a.Build != "" && a.Load != "" {
		return state.Result{}, call.BadArgument("build", "an image is either built or loaded")
	}
	if a.Options != nil {
		recipe, err := call.Bind[docker.Recipe]("kwargs", call.Args{Keywords: a.Options})
		if err != nil {
			return state.Result{}, err
		}
		recipe.Dockerfile = a.Dockerfile
		a.Recipe = *recipe
	}
	e, image := engine(c), docker.Tagged(a.Name)
	if a.Tag != "" && image != a.Name {
		image = a.Name + ":" + a.Tag
	}
	before, err := e.Inspect(c.Host, docker.Images, image)
	if err != nil || before != nil && !a.Force {
		return state.Done("Image %s already present", image), err
	}
	get, verb := e.Pull(image), "pulled"
	if a.Build != "" {
		get, verb = e.Build(a.Build, image, a.Recipe), "built"
	}
	if a.Load != "" {
		archive, err := source.Fetch(c.Context, a.Load)
		if err != nil {
			return state.Result{}, err
		}
		defer archive.Discard(c.Context)
		get, verb = func(w system.Writer) error {
			_, err := e.Load(w, archive.Content)
			return err
		}, "loaded"
	}
	return c.Change(state.Change{Comment: "Image " + image + " will be " + verb, Apply: func(w system.Writer) (state.Result, error) {
		if err := get(w); err != nil {
			return state.Result{}, err
		}
		switch after, err := e.Inspect(w.Host(), docker.Images, image); {
		case after == nil:
			return state.Fail("Image '%s' could not be %s", image, verb), err
		case after.Text("Id") != before.Text("Id"):
			return state.Done("Image '%s' was %s", image, verb).With(value.NewDict().Set("Id", state.OldNew(before.Get("Id"), after.Get("Id")))), nil
		}
		return state.Done("Image '%s' was %s, but there were no changes", a.Name, verb), nil
	}})
}

func imageAbsent(c *state.Context, a *imagesArgs) (state.Result, error) {
	e, unchanged := engine(c), "All specified images are not present"
	if len(a.Images) == 0 {
		a.Images, unchanged = []string{a.Name}, "Image "+a.Name+" is not present"
	}
	var steps []system.Action
	var names []string
	for _, name := range a.Images {
		have, err := e.Inspect(c.Host, docker.Images, docker.Tagged(name))
		if err != nil {
			return state.Result{}, err
		}
		if have != nil {
			steps, names = append(steps, e.Remove(docker.Images, docker.Tagged(name), a.Force)), append(names, docker.Tagged(name))
		}
	}
	if steps == nil {
		return state.Done("%s", unchanged), nil
	}
	named := strings.Join(names, ", ")
	return c.Act(system.InTurn(steps...), state.Done("Image %s will be removed", named),
		state.Done("Image %s was removed", named).With(value.NewDict().Set("Tags", value.StringList(names...))))
}
