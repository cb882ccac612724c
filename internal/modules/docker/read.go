package docker

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

func reading() []*minion.Function {
	whole := func(found *value.Dict) value.Value { return found }
	return []*minion.Function{
		answer("version", "Describes the engine's version.", "/version"),
		answer("info", "Describes the engine.", "/info"),
		answer("networks", "Describes each network.", "/networks"),
		answer("volumes", "Describes each volume, under `Volumes`.", "/volumes"),
		part("inspect_container", "Describes a container.", docker.Containers, whole),
		part("inspect_image", "Describes an image.", docker.Images, whole),
		part("inspect_network", "Describes a network.", docker.Networks, whole),
		part("inspect_volume", "Describes a volume.", docker.Volumes, whole),
		part("state", "Gives running, paused or stopped.", docker.Containers, docker.Status),
		part("pid", "Gives the ID of a container's first process.", docker.Containers, func(found *value.Dict) value.Value { return found.Dict("State").Get("Pid") }),
		part("port", "Gives the bindings of each of a container's ports.", docker.Containers, func(found *value.Dict) value.Value {
			return found.Dict("NetworkSettings").Dict("Ports").Clone()
		}),
		call.Declare("docker.inspect", "Describes the container, image, network or volume of a name.", inspect),
		call.Declare("docker.exists", "Tells whether a container exists.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			found, err := engine(c).Inspect(c.Host, docker.Containers, a.Name)
			return value.Bool(found != nil), err
		}),
		call.Declare("docker.resolve_image_id", "Gives the ID of an image, or False.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			if found, err := engine(c).Inspect(c.Host, docker.Images, a.Name); found != nil || err != nil {
				return found.Get("Id"), err
			}
			return value.False, nil
		}),
		listing("ps", "Describes each container, by its ID.", docker.Containers, ""),
		listing("images", "Describes each image, by its ID.", docker.Images, ""),
		listing("list_containers", "Lists the names of the containers.", docker.Containers, "Names"),
		listing("list_tags", "Lists the names of the images.", docker.Images, "RepoTags"),
	}
}

func answer(name, doc, path string) *minion.Function {
	return call.Declare("docker."+name, doc, func(c *minion.Context, _ *call.NoArgs) (value.Value, error) { return engine(c).Get(c.Host, path) })
}

func part(name, doc string, kind docker.Kind, pick func(*value.Dict) value.Value) *minion.Function {
	return call.Declare("docker."+name, doc, func(c *minion.Context, a *nameArgs) (value.Value, error) {
		found, err := find(c, kind, a.Name)
		return pick(found), err
	})
}

func inspect(c *minion.Context, a *nameArgs) (value.Value, error) {
	for _, kind := range []docker.Kind{docker.Containers, docker.Images, docker.Networks, docker.Volumes} {
		if found, err := engine(c).Inspect(c.Host, kind, a.Name); found != nil || err != nil {
			return found, err
		}
	}
	return nil, fmt.Errorf("Docker has nothing of the name '%s'", a.Name)
}

type allArgs struct {
	All bool `arg:"all=False" doc:"Also stopped containers, and the layers of images."`
}

// listing gives the entries by ID or, with a field, the names that it holds.
func listing(name, doc string, kind docker.Kind, field string) *minion.Function {
	return call.Declare("docker."+name, doc, func(c *minion.Context, a *allArgs) (value.Value, error) {
		entries, err := engine(c).Get(c.Host, fmt.Sprintf("%sjson?all=%t", kind, a.All))
		byID := value.NewDict()
		var names []string
		for _, item := range value.Items(entries) {
			entry, _ := item.(*value.Dict)
			byID.Set(entry.Text("Id"), entry)
			for _, name := range value.Strings(entry.Get(field)) {
				names = append(names, strings.TrimPrefix(name, "/"))
			}
		}
		if field == "" {
			return byID, err
		}
		slices.Sort(names)
		return value.StringList(slices.DeleteFunc(names, func(name string) bool { return name == "<none>:<none>" })...), err
	})
}
