package postgres

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

func roles() []*minion.Function {
	all := func(s postgres.Server, h *system.Host) (*value.Dict, error) { return s.Roles(h, false) }
	return []*minion.Function{
		list[*serverArgs]("postgres.user_list", "role", all),
		exists[*nameArgs]("postgres.user_exists", "role", all),
		get[*nameArgs]("postgres.role_get", "role", all),
		save[*newUserArgs]("postgres.user_create", "Creates a user.", "CREATE USER"),
		save[*newUserArgs]("postgres.user_update", "Changes a user.", "ALTER ROLE"),
		drop[*userArgs]("postgres.user_remove", "user", "ROLE"),
		save[*newGroupArgs]("postgres.group_create", "Creates a group.", "CREATE ROLE"),
		save[*newGroupArgs]("postgres.group_update", "Changes a group.", "ALTER ROLE"),
		drop[*groupArgs]("postgres.group_remove", "group", "ROLE"),
		call.Declare("postgres.has_privileges", "Tells whether a role has privileges.", func(c *minion.Context, a *grantArgs) (value.Value, error) {
			all, _, err := a.server(c).Held(c.Host, a.Grant)
			return value.Bool(all), err
		}),
		call.Declare("postgres.privileges_list", "Gives each role's privileges on an object, and whether it may pass them on.",
			func(c *minion.Context, a *objectArgs) (value.Value, error) {
				return a.server(c).Holders(c.Host, postgres.Grant{Object: a.Name, Kind: a.Kind, Schema: a.Schema})
			}),
		minion.DeclareAction("postgres.privileges_grant", "Grants privileges.", func(c *minion.Context, a *grantArgs) system.Action {
			return a.server(c).Grant(a.Grant)
		}),
		minion.DeclareAction("postgres.privileges_revoke", "Revokes privileges.", func(c *minion.Context, a *grantArgs) system.Action {
			return a.server(c).Revoke(a.Grant)
		}),
	}
}

type (
	userArgs struct {
		Name string `arg:"username" doc:"The user."`
		serverArgs
	}
	groupArgs struct {
		Name string `arg:"groupname" doc:"The group."`
		serverArgs
	}
	rightsArgs struct {
		postgres.Rights
		Connections  *int   `arg:"connlimit=None" doc:"How many connections it may have at once."`
		RolePassword string `arg:"rolepassword=None" doc:"Its password."`
	}
	newUserArgs struct {
		userArgs
		rightsArgs
	}
	newGroupArgs struct {
		groupArgs
		rightsArgs
	}
	grantArgs struct {
		postgres.Grant
		serverArgs
	}
	objectArgs struct {
		Name   string `arg:"name" doc:"The object."`
		Kind   string `arg:"object_type" doc:"table, sequence, function, schema, database, tablespace, language or group."`
		Schema string `arg:"prepend='public'" doc:"The schema of a table, sequence or function."`
		serverArgs
	}
)

func (a *userArgs) name() string  { return a.Name }
func (a *groupArgs) name() string { return a.Name }

func (a *rightsArgs) role(name string) postgres.Role {
	return postgres.Role{Name: name, Password: a.RolePassword, Connections: a.Connections, Rights: a.Rights}
}

func save[A interface {
	naming
	role(name string) postgres.Role
}](name, doc, command string) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a A) (value.Value, error) {
		return c.Attempt(a.server(c).SaveRole(command, a.role(a.name())))
	})
}
