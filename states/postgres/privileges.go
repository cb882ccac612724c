package postgres

import (
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/postgres"
)

// Privileges returns the postgres_privileges states.
func Privileges() []*state.Function {
	return []*state.Function{
		state.Declare("postgres_privileges.present", "Grants privileges, or the membership of a group.", granted),
		state.Declare("postgres_privileges.absent", "Revokes privileges, or the membership of a group.", revoked),
	}
}

type grantArgs struct {
	postgres.Grant
	serverArgs
}

func (a *grantArgs) subject() string {
	if a.IsGroup() {
		return "The privilege(s): " + a.Object
	}
	return "The privilege(s): " + strings.Join(a.Privileges, ",")
}

func granted(c *state.Context, a *grantArgs) (state.Result, error) {
	server := a.server(c)
	if all, _, err := server.Held(c.Host, a.Grant); err != nil || all {
		return state.Done("The requested privilege(s) are already set"), err
	}
	return c.Act(server.Grant(a.Grant), state.Done("%s are set to be granted to %s", a.subject(), a.Role),
		state.Done("%s have been granted to %s", a.subject(), a.Role).Noting(a.Role, "Present"))
}

func revoked(c *state.Context, a *grantArgs) (state.Result, error) {
	server := a.server(c)
	a.GrantOption = false
	if _, some, err := server.Held(c.Host, a.Grant); err != nil || !some {
		return state.Done("The requested privilege(s) are not set so cannot be revoked"), err
	}
	return c.Act(server.Revoke(a.Grant), state.Done("%s are set to be revoked from %s", a.subject(), a.Role),
		state.Done("%s have been revoked from %s", a.subject(), a.Role).Noting(a.Role, "Absent"))
}
