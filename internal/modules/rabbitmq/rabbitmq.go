// Package rabbitmq holds the execution functions for RabbitMQ.
package rabbitmq

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/rabbitmq"
	"pinch/internal/value"
)

// Functions returns the rabbitmq module.
func Functions() []*minion.Function {
	return minion.Needing(rabbitmq.Client(),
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
	)
}

type nameArgs struct {
	Name string `arg:"name" doc:"Its name."`
	rabbitmq.Broker
}
