package rabbitmq

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/program"
	"pinch/internal/system/rabbitmq"
	"pinch/internal/value"
)

func changing() []*minion.Function {
	functions := []*minion.Function{
		change("add_user", "Creates a user", "Added", func(a *passwordArgs) program.Step { return a.AddUser(a.Name, a.Password) }),
		change("delete_user", "Removes a user", "Deleted", func(a *nameArgs) program.Step { return a.Do([]string{"delete_user"}, a.Name) }),
		change("change_password", "Sets a user's password", "Password Changed", func(a *newPasswordArgs) program.Step {
			return a.WithPassword("change_password", a.Name, a.Password)
		}),
		change("clear_password", "Takes a user's password away", "Password Cleared", func(a *nameArgs) program.Step {
			return a.Do([]string{"clear_password"}, a.Name)
		}),
		change("set_user_tags", "Sets a user's tags", "Tag(s) set", func(a *tagsArgs) program.Step {
			return a.Do([]string{"set_user_tags"}, append([]string{a.Name}, a.Tags...)...)
		}),
		change("set_permissions", "Sets a user's patterns on a virtual host", "Permissions Set", func(a *permissionArgs) program.Step {
			return a.SetPermissions(a.Vhost, a.User, a.Configure, a.Write, a.Read)
		}),
		change("add_vhost", "Creates a virtual host", "Added", func(a *namedVhostArgs) program.Step { return a.Do([]string{"add_vhost"}, a.Vhost) }),
		change("delete_vhost", "Deletes a virtual host", "Deleted", func(a *namedVhostArgs) program.Step { return a.Do([]string{"delete_vhost"}, a.Vhost) }),
		change("set_policy", "Sets a policy", "Set", func(a *policyArgs) program.Step { return a.SetPolicy(a.Vhost, a.Name, a.Policy) }),
		change("delete_policy", "Removes a policy", "Deleted", func(a *policyNameArgs) program.Step {
			return a.Do([]string{"clear_policy", "--vhost", a.Vhost}, a.Name)
		}),
		change("enable_plugin", "Enables a plugin", "Enabled", func(a *nameArgs) program.Step { return a.SwitchPlugin("enable", a.Name) }),
		change("disable_plugin", "Disables a plugin", "Disabled", func(a *nameArgs) program.Step { return a.SwitchPlugin("disable", a.Name) }),
	}
	for _, command := range []string{"stop_app", "start_app", "reset", "force_reset"} {
		doc := "Runs `rabbitmqctl " + command + "`, and gives its output."
		functions = append(functions, call.Declare("rabbitmq."+command, doc, func(c *minion.Context, a *rabbitmq.Broker) (value.Value, error) {
			return a.Do([]string{command}).Text(c.Host)
		}))
	}
	return functions
}

type (
	newPasswordArgs struct {
		Name     string `arg:"name" doc:"The user."`
		Password string `arg:"password" doc:"The password."`
		rabbitmq.Broker
	}
	namedVhostArgs struct {
		Vhost string `arg:"vhost" doc:"The virtual host."`
		rabbitmq.Broker
	}
	tagsArgs struct {
		Name string   `arg:"name" doc:"The user."`
		Tags []string `arg:"tags" doc:"Its tags."`
		rabbitmq.Broker
	}
	permissionArgs struct {
		Vhost     string `arg:"vhost" doc:"The virtual host."`
		User      string `arg:"user" doc:"The user."`
		Configure string `arg:"conf='.*'" doc:"The names that it may configure."`
		Write     string `arg:"write='.*'" doc:"Those that it may write to."`
		Read      string `arg:"read='.*'" doc:"Those that it may read."`
		rabbitmq.Broker
	}
	policyArgs struct {
		placeArgs
		rabbitmq.Policy
		rabbitmq.Broker
	}
)

func change[A any](name, doc, key string, step func(A) program.Step) *minion.Function {
	return call.Declare("rabbitmq."+name, doc+", and gives the output under `"+key+"`.", func(c *minion.Context, a A) (value.Value, error) {
		output, err := step(a).Text(c.Host)
		return value.NewDict().Set(key, output), err
	})
}
