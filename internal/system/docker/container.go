package docker

import (
	"maps"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

const (
	config     = "Config"
	hostConfig = "HostConfig"
)

// A setting is where an argument goes in the description of a container.
type setting struct {
	section, key string
	translate    translation
}

func settings() map[string]setting {
	all := map[string]setting{}
	add := func(section string, translate translation, pairs string) {
		for pair := range strings.FieldsSeq(pairs) {
			argument, key, _ := strings.Cut(pair, "=")
			all[argument] = setting{section, key, translate}
		}
	}
	add(config, asCommand, "command=Cmd cmd=Cmd entrypoint=Entrypoint")
	add(config, asText, "user=User working_dir=WorkingDir workdir=WorkingDir hostname=Hostname domainname=Domainname stop_signal=StopSignal")
	add(config, asBool, "tty=Tty stdin_open=OpenStdin interactive=OpenStdin network_disabled=NetworkDisabled")
	add(config, asNumber, "stop_timeout=StopTimeout")
	add(config, asJoined("="), "environment=Env env=Env")
	add(config, asDict("="), "labels=Labels")
	add(config, asSet, "volumes=Volumes")
	add(config, asPorts, "ports=ExposedPorts")
	add(config, asIs, "healthcheck=Healthcheck")
	add(hostConfig, asList, `cap_add=CapAdd cap_drop=CapDrop dns=Dns dns_opt=DnsOptions dns_search=DnsSearch group_add=GroupAdd
		security_opt=SecurityOpt volumes_from=VolumesFrom`)
	add(hostConfig, asBool, `auto_remove=AutoRemove rm=AutoRemove init=Init oom_kill_disable=OomKillDisable privileged=Privileged
		publish_all_ports=PublishAllPorts publish_all=PublishAllPorts read_only=ReadonlyRootfs`)
	add(hostConfig, asText, `network_mode=NetworkMode pid_mode=PidMode ipc_mode=IpcMode userns_mode=UsernsMode volume_driver=VolumeDriver
		cpuset_cpus=CpusetCpus cpuset_mems=CpusetMems runtime=Runtime`)
	add(hostConfig, asNumber, `mem_limit=Memory memory=Memory memswap_limit=MemorySwap mem_swappiness=MemorySwappiness shm_size=ShmSize
		blkio_weight=BlkioWeight cpu_shares=CpuShares cpu_period=CpuPeriod cpu_quota=CpuQuota oom_score_adj=OomScoreAdj pids_limit=PidsLimit`)
	add(hostConfig, asJoined(":"), "extra_hosts=ExtraHosts links=Links")
	add(hostConfig, asDict("="), "sysctls=Sysctls sysctl=Sysctls storage_opt=StorageOpt")
	add(hostConfig, asDict(":"), "tmpfs=Tmpfs")
	add(hostConfig, asPortBindings, "port_bindings=PortBindings publish=PortBindings")
	add(hostConfig, asRestartPolicy, "restart_policy=RestartPolicy restart=RestartPolicy")
	add(hostConfig, asBinds, "binds=Binds")
	add(hostConfig, asDevices, "devices=Devices")
	add(hostConfig, asUlimits, "ulimits=Ulimits")
	add(hostConfig, asIs, "log_config=LogConfig")
	return all
}

// Container is a container as it should be, by section of its description.
type Container struct{ sections *value.Dict }

// NewContainer translates a state's arguments.
func NewContainer(arguments *value.Dict) (Container, error) {
	c, known := Container{value.NewDict().Set(config, value.NewDict()).Set(hostConfig, value.NewDict())}, settings()
	arguments = arguments.Clone()
	if driver, options := arguments.Delete("log_driver"), arguments.Delete("log_opt"); driver != nil {
		arguments.Set("log_config", value.NewDict().Set("Type", driver).Set("Config", Pairs(options, "=")))
	}
	for key, v := range arguments.All() {
		name := value.Str(key)
		s, ok := known[name]
		if !ok {
			return c, call.BadArgument(name, "pinch does not implement the argument '%s' for a container. %s", name, diag.DidYouMean(name, slices.Sorted(maps.Keys(known))))
		}
		if value.IsNone(v) {
			continue
		}
		translated, err := s.translate(v)
		if err != nil {
			return c, call.BadArgument(name, "argument '%s': %v", name, err)
		}
		c.sections.Dict(s.section).Set(s.key, translated)
	}
	exposed := c.sections.Dict(config).Dict("ExposedPorts").Clone()
	for port := range c.sections.Dict(hostConfig).Dict("PortBindings").Iterate() {
		c.sections.Dict(config).Set("ExposedPorts", exposed.Put(port, value.NewDict()))
	}
	return c, nil
}

// Description gives what CreateContainer takes.
func (c Container) Description(image string) *value.Dict {
	return c.sections.Dict(config).Clone().Set("Image", value.String(image)).Set(hostConfig, c.sections.Get(hostConfig))
}

// Differences compares with a container that exists, given its image. A setting that is no longer given must be back at its default.
func (c Container) Differences(have, image *value.Dict) *value.Dict {
	differences, known := value.NewDict(), settings()
	for _, argument := range slices.Sorted(maps.Keys(known)) {
		s := known[argument]
		want, actual := c.sections.Dict(s.section).Get(s.key), have.Dict(s.section).Get(s.key)
		if s.section == config {
			want = c.inherit(s.key, want, image.Dict(config).Get(s.key))
		}
		if !s.accepts(want, actual) {
			change := value.NewDict().Set("old", actual).Set("new", want)
			if s.key == "Env" { // Variables hold passwords.
				change = value.NewDict().Set("changed", changedVariables(actual, want))
			}
			differences.Set(s.section, differences.Dict(s.section).Clone().Set(s.key, change))
		}
	}
	return differences
}

func changedVariables(before, after value.Value) value.Value {
	old, now := Pairs(before, "="), Pairs(after, "=")
	return value.NewList(slices.DeleteFunc(old.Clone().Update(now).Keys(), func(name value.Value) bool { return old.Lookup(name) == now.Lookup(name) })...)
}

// inherit gives a setting as the daemon merges it with the image's.
func (c Container) inherit(key string, own, images value.Value) value.Value {
	switch key {
	case "Env":
		merged, _ := asJoined("=")(Pairs(images, "=").Update(Pairs(own, "=")))
		return merged
	case "Labels", "Volumes", "ExposedPorts":
		base, _ := images.(*value.Dict)
		more, _ := own.(*value.Dict)
		return base.Clone().Update(more)
	case "Cmd":
		if value.Truth(c.sections.Dict(config).Get("Entrypoint")) {
			return own
		}
	}
	if value.Truth(own) {
		return own
	}
	return images
}

func (s setting) accepts(want, actual value.Value) bool {
	const (
		chosenByDaemon = "Hostname ShmSize IpcMode Runtime LogConfig MemorySwap SecurityOpt Ulimits StopSignal OomScoreAdj"
		// The daemon drops these where the kernel lacks them.
		droppedByDaemon = "MemorySwappiness OomKillDisable BlkioWeight"
	)
	switch {
	case !value.Truth(want) && slices.Contains(strings.Fields(chosenByDaemon), s.key),
		!value.Truth(actual) && slices.Contains(strings.Fields(droppedByDaemon), s.key):
		return true
	case s.key == "SecurityOpt", s.key == "Ulimits", s.key == "Healthcheck":
		return Includes(actual, want)
	}
	return value.Equal(s.essence(want), s.essence(actual))
}

// essence gives one form for all that mean the same.
func (s setting) essence(v value.Value) value.Value {
	dict, _ := v.(*value.Dict)
	list, isList := value.AsSlice(v)
	switch {
	case !value.Truth(v), s.key == "RestartPolicy" && slices.Contains([]string{"", "no"}, dict.Text("Name")),
		s.key == "NetworkMode" && (value.Str(v) == "default" || value.Str(v) == "bridge"), s.key == "PidsLimit" && value.Str(v) == "-1":
		return value.None
	case !isList || s.key == "Cmd" || s.key == "Entrypoint" || s.key == "Devices":
		return v
	}
	texts := value.Strings(value.Tuple(list))
	for i, text := range texts {
		switch s.key {
		case "Links": // "/db:/web/alias" for "db:alias".
			name, alias, _ := strings.Cut(strings.TrimPrefix(text, "/"), ":")
			texts[i] = name + ":" + alias[strings.LastIndex(alias, "/")+1:]
		case "Binds":
			texts[i] = strings.TrimSuffix(text, ":rw")
		case "CapAdd", "CapDrop":
			texts[i] = strings.TrimPrefix(strings.ToUpper(text), "CAP_")
		}
	}
	return value.StringList(slices.Sorted(slices.Values(texts))...)
}

// Includes reports whether actual has all that want has, at any depth.
func Includes(actual, want value.Value) bool {
	if wanted, isDict := want.(*value.Dict); isDict {
		have, _ := actual.(*value.Dict)
		return !slices.ContainsFunc(wanted.Keys(), func(key value.Value) bool { return !Includes(have.Lookup(key), wanted.Lookup(key)) })
	}
	if wanted, isList := value.AsSlice(want); isList {
		return !slices.ContainsFunc(wanted, func(item value.Value) bool {
			return !slices.ContainsFunc(value.Items(actual), func(other value.Value) bool { return Includes(other, item) })
		})
	}
	return value.Equal(actual, want) || !value.Truth(actual) && !value.Truth(want)
}

// Status gives "running", "paused", "stopped", or None for no container.
func Status(container *value.Dict) value.Value {
	switch flags := container.Dict("State"); {
	case container == nil:
		return value.None
	case value.Truth(flags.Get("Paused")):
		return value.String("paused")
	case value.Truth(flags.Get("Running")):
		return value.String("running")
	}
	return value.String("stopped")
}
