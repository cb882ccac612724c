package rabbitmq

import (
	"pinch/internal/state"
)

// Vhost returns the rabbitmq_vhost states.
func Vhost() []*state.Function {
	return []*state.Function{
		state.Declare("rabbitmq_vhost.present", "Creates a virtual host.", func(c *state.Context, a *nameArgs) (state.Result, error) {
			if all, err := a.Vhosts(c.Host); err != nil || all.Has(a.Name) {
				return state.Done("Virtual Host '%s' already exists.", a.Name), err
			}
			changes := texts("", a.Name)
			return c.Act(a.Do([]string{"add_vhost"}, a.Name).Action, state.Done("Virtual Host '%s' will be created.", a.Name).With(changes),
				state.Done("Adding vhost \"%s\" ...", a.Name).With(changes))
		}),
		state.Declare("rabbitmq_vhost.absent", "Deletes a virtual host, with its queues.", func(c *state.Context, a *nameArgs) (state.Result, error) {
			if all, err := a.Vhosts(c.Host); err != nil || !all.Has(a.Name) {
				return state.Done("Virtual Host '%s' is not present.", a.Name), err
			}
			changes := texts(a.Name, "")
			return c.Act(a.Do([]string{"delete_vhost"}, a.Name).Action, state.Done("Virtual Host '%s' will be removed.", a.Name).With(changes),
				state.Done("Deleting vhost \"%s\" ...", a.Name).With(changes))
		}),
	}
}

// Plugin returns the rabbitmq_plugin states.
func Plugin() []*state.Function {
	declare := func(verb string, on bool) *state.Function {
		return state.Declare("rabbitmq_plugin."+verb+"d", "Keeps a plugin "+verb+"d.", func(c *state.Context, a *nameArgs) (state.Result, error) {
			if has, err := a.HasPlugin(c.Host, a.Name); err != nil || has == on {
				return state.Done("Plugin '%s' is already %sd.", a.Name, verb), err
			}
			changes := texts(a.Name, "")
			if on {
				changes = texts("", a.Name)
			}
			return c.Act(a.SwitchPlugin(verb, a.Name).Action, state.Done("Plugin '%s' is set to be %sd.", a.Name, verb).With(changes),
				state.Done("Plugin '%s' was %sd.", a.Name, verb).With(changes))
		})
	}
	return []*state.Function{declare("enable", true), declare("disable", false)}
}
