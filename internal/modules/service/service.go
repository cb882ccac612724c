// Package service holds the execution functions for services.
package service

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/services"
	"pinch/internal/value"
)

// Functions returns the service module.
func Functions() []*minion.Function {
	return []*minion.Function{
		action("service.start", "Starts a service.", services.Start),
		action("service.stop", "Stops a service.", services.Stop),
		action("service.restart", "Restarts a service.", services.Restart),
		action("service.reload", "Has a service read its configuration again.", services.Reload),
		action("service.force_reload", "Reloads a service if it can, and else restarts it.", services.ForceReload),
		change("service.enable", "Has a service start at boot.", func(w system.Writer, s *services.Service) error { return s.SetEnabled(w, true) }),
		change("service.disable", "Keeps a service from starting at boot.", func(w system.Writer, s *services.Service) error { return s.SetEnabled(w, false) }),
		question("service.available", "Tells whether a service exists.", func(s services.Status) bool { return s.Exists }),
		question("service.missing", "Tells whether a service does not exist.", func(s services.Status) bool { return !s.Exists }),
		question("service.enabled", "Tells whether a service starts at boot.", func(s services.Status) bool { return s.Enabled }),
		question("service.disabled", "Tells whether a service does not start at boot.", func(s services.Status) bool { return !s.Enabled }),
		minion.DeclareRooted("service.status", "Tells whether a service is running. A pattern gives a dictionary.", status),
		minion.DeclareRooted("service.mask", "Bars a systemd unit from starting.", masking(true)),
		minion.DeclareRooted("service.unmask", "Lifts the mask of a systemd unit.", masking(false)),
		minion.DeclareRooted("service.masked", "Tells whether a systemd unit is masked.", masked),
		minion.DeclareRooted("service.show", "Gives systemd's properties of a unit.", show),
		minion.DeclareRooted("service.systemctl_reload", "Has systemd read its unit files again.", reloadUnits),
		minion.DeclareRooted("service.offline", "Tells whether this is a chroot, or a container with no init.", offline),
		minion.DeclareRooted("service.get_all", "Lists all services.", all),
		minion.DeclareRooted("service.execs", "Gives the program that each systemd service starts.", execs),
		minion.DeclareRooted("service.firstboot", "Gives a system the basic settings that it still lacks, with systemd-firstboot.", firstBoot),
		listing("enabled", "Lists the services that start at boot.", func(s services.Status) bool { return s.Enabled }),
		listing("disabled", "Lists the services that could start at boot, and do not.", func(s services.Status) bool { return !s.Enabled }),
		listing("running", "Lists the running services.", func(s services.Status) bool { return s.Running }),
		listing("static", "Lists the systemd units that only other units start.", func(services.Status) bool { return false }),
	}
}

type changeArgs struct {
	Name          string `arg:"name" doc:"The service."`
	NoBlock       bool   `arg:"no_block=False" doc:"Do not wait for systemd to finish."`
	Unmask        bool   `arg:"unmask=False" doc:"Lift the unit's mask first."`
	UnmaskRuntime bool   `arg:"unmask_runtime=False" doc:"Lift the unit's runtime mask first."`
	minion.Rooted
	_ call.Strays `arg:"**kwargs"`
}

func change(name, doc string, do func(system.Writer, *services.Service) error) *minion.Function {
	return minion.DeclareRooted(name, doc, func(c *minion.Context, a *changeArgs) (value.Value, error) {
		s, err := services.OpenIn(c.Host.Root, a.Name)
		if err != nil {
			return nil, err
		}
		s.NoBlock = a.NoBlock
		return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
			status, err := s.Status(w.Host())
			if err == nil && status.Stale {
				err = services.ReloadUnits(w)
			}
			for runtime, wanted := range map[bool]bool{false: a.Unmask, true: a.UnmaskRuntime} {
				if err == nil && wanted && s.Masked(w.Host(), runtime) {
					err = s.SetMasked(w, false, runtime)
				}
			}
			if err != nil {
				return nil, err
			}
			return value.True, do(w, s)
		})
	})
}

func action(name, doc string, action services.Action) *minion.Function {
	return change(name, doc+" Where no init runs, it only warns.", func(w system.Writer, s *services.Service) error {
		if s.Offline {
			w.Host().Log.Warnf("No init system is running here, so the %s of %s is skipped", action, s.Name)
			return nil
		}
		return s.Control(w, action)
	})
}

func observe(c *minion.Context, name, signature string) (services.Status, error) {
	s, err := services.OpenIn(c.Host.Root, name)
	if err != nil {
		return services.Status{}, err
	}
	s.Signature = signature
	return s.Status(c.Host)
}

type nameArgs struct {
	Name string `arg:"name" doc:"The service."`
	minion.Rooted
	_ call.Strays `arg:"**kwargs"`
}

func question(name, doc string, answer func(services.Status) bool) *minion.Function {
	return minion.DeclareRooted(name, doc, func(c *minion.Context, a *nameArgs) (value.Value, error) {
		status, err := observe(c, a.Name, "")
		return value.Bool(answer(status)), err
	})
}

type statusArgs struct {
	Name      string `arg:"name" doc:"The service, or a pattern."`
	Signature string `arg:"sig=None" doc:"Text in its process's command line, for an init script with no status."`
}

func status(c *minion.Context, a *statusArgs) (value.Value, error) {
	if !glob.IsPattern(a.Name) {
		status, err := observe(c, a.Name, a.Signature)
		return value.Bool(status.Running), err
	}
	answers := value.NewDict()
	for _, name := range glob.Filter(a.Name, services.All(c.Host.Root)) {
		status, err := observe(c, name, a.Signature)
		if err != nil {
			return nil, err
		}
		answers.Set(name, value.Bool(status.Running))
	}
	return answers, nil
}

type maskArgs struct {
	Name    string `arg:"name" doc:"The unit."`
	Runtime bool   `arg:"runtime=False" doc:"The mask that lasts only until the next boot."`
	minion.Rooted
}

func masking(mask bool) func(*minion.Context, *maskArgs) (value.Value, error) {
	return func(c *minion.Context, a *maskArgs) (value.Value, error) {
		s, err := services.OpenIn(c.Host.Root, a.Name)
		if err != nil {
			return nil, err
		}
		return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return value.True, s.SetMasked(w, mask, a.Runtime) })
	}
}

func masked(c *minion.Context, a *maskArgs) (value.Value, error) {
	s, err := services.OpenIn(c.Host.Root, a.Name)
	if err != nil {
		return nil, err
	}
	return value.Bool(s.Masked(c.Host, a.Runtime)), nil
}

func show(c *minion.Context, a *nameArgs) (value.Value, error) { return unitProperties(c, a.Name) }

func unitProperties(c *minion.Context, name string) (*value.Dict, error) {
	s, err := services.OpenIn(c.Host.Root, name)
	if err != nil {
		return nil, err
	}
	lines, err := s.Properties(c.Host)
	return properties(strings.TrimSpace(lines), "\n"), err
}

func properties(text, separator string) *value.Dict {
	found := value.NewDict()
	for entry := range strings.SplitSeq(text, separator) {
		switch name, text, _ := strings.Cut(entry, "="); {
		case strings.HasPrefix(text, "{"):
			found.Set(name, properties(strings.Trim(text, "{ }"), " ; "))
		case slices.Contains([]string{"Before", "After", "Wants"}, name):
			found.Set(name, value.StringList(strings.Fields(text)...))
		default:
			found.Set(name, value.String(text))
		}
	}
	return found
}

func reloadUnits(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return value.True, services.ReloadUnits(w) })
}

func offline(*minion.Context, *call.NoArgs) (value.Value, error) {
	return value.Bool(services.Offline()), nil
}

func all(c *minion.Context, _ *minion.Rooted) (value.Value, error) {
	return value.StringList(services.All(c.Host.Root)...), nil
}

func listing(state, doc string, is func(services.Status) bool) *minion.Function {
	return minion.DeclareRooted("service.get_"+state, doc, func(c *minion.Context, _ *minion.Rooted) (value.Value, error) {
		names, answered, err := services.UnitsIn(c.Host, state)
		if answered {
			return value.StringList(names...), err
		}
		for _, name := range services.All(c.Host.Root) {
			status, err := observe(c, name, "")
			if err != nil {
				return nil, err
			}
			if is(status) {
				names = append(names, name)
			}
		}
		return value.StringList(names...), nil
	})
}
