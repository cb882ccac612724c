package docker

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

func images() []*minion.Function {
	return []*minion.Function{
		call.Declare("docker.history", "Describes each step that made an image, oldest first.", history),
		call.Declare("docker.build", "Builds an image of a folder, and gives its ID.", func(c *minion.Context, a *buildArgs) (value.Value, error) {
			image := a.Repository + ":" + cmp.Or(a.Tag, "latest")
			return obtain(c, image, engine(c).Build(a.Path, image, a.Recipe))
		}),
		minion.DeclareAction("docker.tag", "Gives an image one more name.", func(c *minion.Context, a *tagArgs) system.Action {
			return engine(c).Tag(a.Name, a.Repository, a.Tag)
		}),
		call.Declare("docker.commit", "Makes an image of a container, and gives its ID.", func(c *minion.Context, a *commitArgs) (value.Value, error) {
			query := url.Values{"container": {a.Name}, "repo": {a.Repository}, "tag": {a.Tag}, "comment": {a.Message}, "author": {a.Author}}
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return engine(c).Post(w, "/commit?"+query.Encode(), nil) })
		}),
		call.Declare("docker.rmi", "Removes images.", func(c *minion.Context, a *rmiArgs) (value.Value, error) {
			var steps []system.Action
			for i, name := range a.Names {
				a.Names[i] = docker.Tagged(name)
				steps = append(steps, removal(c, docker.Images, name, a.Force))
			}
			return c.Answer(system.InTurn(steps...), value.NewDict().Set("Tags", value.StringList(a.Names...)))
		}),
	}
}

type (
	historyArgs struct {
		nameArgs
		Quiet bool `arg:"quiet=False" doc:"Give only the commands."`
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

func obtain(c *minion.Context, image string, action system.Action) (value.Value, error) {
	if _, err := c.Answer(action, nil); err != nil {
		return nil, err
	}
	found, err := find(c, docker.Images, image)
	return value.NewDict().Set("Id", found.Get("Id")).Set("Image", found.Get("RepoTags")), err
}

func history(c *minion.Context, a *historyArgs) (value.Value, error) {
	image, err := find(c, docker.Images, a.Name)
	if err != nil {
		return nil, err
	}
	answer, err := engine(c).Get(c.Host, string(docker.Images)+image.Text("Id")+"/history")
	steps := value.NewList()
	for _, item := range slices.Backward(value.Items(answer)) {
		step, _ := item.(*value.Dict)
		command := value.String(cmp.Or(strings.TrimPrefix(strings.TrimPrefix(step.Text("CreatedBy"), "/bin/sh -c "), "#(nop) "), "FROM scratch"))
		if step.Delete("CreatedBy"); a.Quiet {
			steps.Append(command)
			continue
		}
		created, _ := value.AsInt(step.Delete("Created"))
		size, _ := value.AsInt(step.Get("Size"))
		steps.Append(step.Set("Command", command).Set("Size_Human", spellSize(size)).Set("Time_Created_Epoch", value.Int(created)).
			Set("Time_Created_Local", value.String(time.Unix(created, 0).Format(time.DateTime+" MST"))))
	}
	return steps, err
}

func spellSize(bytes int64) value.Value {
	size, units := float64(bytes), strings.Fields("bytes KiB MiB GiB TiB")
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	if bytes < 1024 {
		return value.String(fmt.Sprint(bytes, " bytes"))
	}
	return value.String(fmt.Sprintf("%.1f %s", size, units[0]))
}
