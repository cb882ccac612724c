package docker

import (
	"cmp"
	"net/url"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

func images() []*minion.Function {
	return []*minion.Function{
		call.Declare("docker.pull", "Pulls an image, and gives its ID.", func(c *minion.Context, a *pullArgs) (value.Value, error) {
			return obtain(c, a.Image, engine(c).Pull(a.Image))
		}),
		call.Declare("docker.build", "Builds an image of a folder, and gives its ID.", func(c *minion.Context, a *buildArgs) (value.Value, error) {
			image := a.Repository + ":" + cmp.Or(a.Tag, "latest")
			return obtain(c, image, engine(c).Build(a.Path, image, a.Recipe))
		}),
		minion.DeclareAction("docker.tag", "Gives an image one more name.", func(c *minion.Context, a *tagArgs) system.Action {
			return engine(c).Command(docker.Images, a.Name, "tag?"+a.query().Encode(), nil)
		}),
		call.Declare("docker.commit", "Makes an image of a container, and gives its ID.", func(c *minion.Context, a *commitArgs) (value.Value, error) {
			query := a.query()
			query["container"], query["comment"], query["author"] = []string{a.Name}, []string{a.Message}, []string{a.Author}
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return engine(c).Post(w, "/commit?"+query.Encode(), nil) })
		}),
		call.Declare("docker.rmi", "Removes images.", func(c *minion.Context, a *rmiArgs) (value.Value, error) {
			var steps []system.Action
			for i, name := range a.Names {
				a.Names[i] = docker.Tagged(name)
				steps = append(steps, engine(c).Remove(docker.Images, name, a.Force))
			}
			return c.Answer(system.InTurn(steps...), value.NewDict().Set("Tags", value.StringList(a.Names...)))
		}),
	}
}

type (
	pullArgs struct {
		Image string       `arg:"image" doc:"The image."`
		_     call.Ignored `arg:"insecure_registry=False"`
	}
	buildArgs struct {
		Path       string `arg:"path" doc:"The folder."`
		Repository string `arg:"repository" doc:"The image's name."`
		Tag        string `arg:"tag=None" doc:"Its tag."`
		docker.Recipe
	}
	newNameArgs struct {
		nameArgs
		Repository string `arg:"repository" doc:"The image's new name."`
		Tag        string `arg:"tag='latest'" doc:"Its tag."`
	}
	tagArgs struct {
		newNameArgs
		_ call.Ignored `arg:"force=False"`
	}
	commitArgs struct {
		newNameArgs
		Message string `arg:"message=None" doc:"A remark."`
		Author  string `arg:"author=None" doc:"Who made it."`
	}
	rmiArgs struct {
		Names []string `arg:"*names" doc:"The images."`
		Force bool     `arg:"force=False" doc:"Also one that a stopped container uses."`
	}
)

func (a *newNameArgs) query() url.Values { return url.Values{"repo": {a.Repository}, "tag": {a.Tag}} }

func obtain(c *minion.Context, image string, action system.Action) (value.Value, error) {
	if _, err := c.Answer(action, nil); err != nil {
		return nil, err
	}
	found, err := find(c, docker.Images, image)
	return value.NewDict().Set("Id", found.Get("Id")).Set("Image", found.Get("RepoTags")), err
}
