// Package rabbitmq holds the execution functions for RabbitMQ.
package rabbitmq

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/rabbitmq"
	"pinch/internal/value"
)

// Functions returns the rabbitmq module.
func Functions() []*minion.Function {
	return minion.Needing(rabbitmq.Client(), append(slices.Concat(changing(), peers()),
		call.Declare("rabbitmq.list_vhosts", "Lists the virtual hosts.", func(c *minion.Context, a *rabbitmq.Broker) (value.Value, error) {
			all, err := a.Vhosts(c.Host)
			return value.NewList(all.Keys()...), err
		}),
		call.Declare("rabbitmq.list_users", "Gives the tags of each user.", func(c *minion.Context, a *rabbitmq.Broker) (value.Value, error) {
			all, err := a.Users(c.Host)
			for _, name := range all.Keys() {
				all.Put(name, all.Dict(value.Str(name)).Get("tags"))
			}
			return all, err
		}),
		call.Declare("rabbitmq.vhost_exists", "Tells whether a virtual host exists.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			all, err := a.Vhosts(c.Host)
			return value.Bool(all.Has(a.Name)), err
		}),
		call.Declare("rabbitmq.user_exists", "Tells whether a user exists.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			all, err := a.Users(c.Host)
			return value.Bool(all.Has(a.Name)), err
		}),
		call.Declare("rabbitmq.list_user_permissions", "Gives a user's patterns for each virtual host.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			return a.Permissions(c.Host, a.Name)
		}),
		call.Declare("rabbitmq.plugin_is_enabled", "Tells whether a plugin is enabled.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			has, err := a.HasPlugin(c.Host, a.Name)
			return value.Bool(has), err
		}),
		call.Declare("rabbitmq.list_permissions", "Gives each user's patterns on a virtual host.", func(c *minion.Context, a *vhostArgs) (value.Value, error) {
			return a.Permitted(c.Host, a.Vhost)
		}),
		call.Declare("rabbitmq.check_password", "Tells whether a user can log in with a password.", func(c *minion.Context, a *passwordArgs) (value.Value, error) {
			right, err := a.HasPassword(c.Host, a.Name, a.Password)
			return value.Bool(right), err
		}),
		call.Declare("rabbitmq.policy_exists", "Tells whether a policy exists.", func(c *minion.Context, a *policyNameArgs) (value.Value, error) {
			all, err := a.Policies(c.Host, a.Vhost)
			return value.Bool(all.Has(a.Name)), err
		}),
		call.Declare("rabbitmq.list_policies", "Describes each policy, under its virtual host.", policies),
		call.Declare("rabbitmq.list_queues", "Gives the number of messages in each queue of the virtual host /.", func(c *minion.Context, a *rabbitmq.Broker) (value.Value, error) {
			return queues(c, &vhostArgs{"/", *a})
		}),
		call.Declare("rabbitmq.list_queues_vhost", "Gives the number of messages in each queue of a virtual host.", queues),
		plugins("available"), plugins("enabled", "--enabled"), report("status"), report("cluster_status"),
	)...)
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"Its name."`
		rabbitmq.Broker
	}
	vhostArgs struct {
		Vhost string `arg:"vhost='/'" doc:"The virtual host."`
		rabbitmq.Broker
	}
	passwordArgs struct {
		Name     string `arg:"name" doc:"The user."`
		Password string `arg:"password=None" doc:"The password."`
		rabbitmq.Broker
	}
	placeArgs struct {
		Vhost string `arg:"vhost" doc:"The virtual host."`
		Name  string `arg:"name" doc:"The policy."`
	}
	policyNameArgs struct {
		placeArgs
		rabbitmq.Broker
	}
)

func policies(c *minion.Context, a *vhostArgs) (value.Value, error) {
	rows, err := a.Policies(c.Host, a.Vhost)
	all := value.NewDict()
	for name := range rows.Iterate() {
		row := rows.Dict(value.Str(name))
		all.Set(a.Vhost, all.Dict(a.Vhost).Clone().Put(name, value.NewDict().Set("pattern", row.Get("pattern")).Set("apply_to", row.Get("apply-to")).
			Set("definition", row.Get("definition")).Set("priority", value.String(row.Text("priority")))))
	}
	return all, err
}

func queues(c *minion.Context, a *vhostArgs) (value.Value, error) {
	all, err := a.Queues(c.Host, a.Vhost)
	for _, name := range all.Keys() {
		all.Put(name, value.StringList(all.Dict(value.Str(name)).Text("messages")))
	}
	return all, err
}

func plugins(which string, options ...string) *minion.Function {
	return call.Declare("rabbitmq.list_"+which+"_plugins", "Lists the "+which+" plugins.", func(c *minion.Context, a *rabbitmq.Broker) (value.Value, error) {
		names, err := a.Plugins(c.Host, options...)
		return value.StringList(names...), err
	})
}

func report(command string) *minion.Function {
	return call.Declare("rabbitmq."+command, "Gives the text of `rabbitmqctl "+command+"`.", func(c *minion.Context, a *rabbitmq.Broker) (value.Value, error) {
		text, err := a.Report(c.Host, command)
		return value.String(text), err
	})
}
