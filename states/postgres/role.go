package postgres

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

// User returns the postgres_user states.
func User() []*state.Function { return roleKind{"User", "CREATE USER"}.functions() }

// Group returns the postgres_group states.
func Group() []*state.Function { return roleKind{"Group", "CREATE ROLE"}.functions() }

type roleKind struct{ noun, create string }

func (k roleKind) functions() []*state.Function {
	kind := strings.ToLower(k.noun)
	return []*state.Function{
		state.Declare("postgres_"+kind+".present", "Creates or updates a PostgreSQL "+kind+".", k.present),
		state.Declare("postgres_"+kind+".absent", "Removes a PostgreSQL "+kind+".", k.absent),
	}
}

type roleArgs struct {
	nameArgs
	postgres.Rights
	RolePassword    call.Password `arg:"password=None" doc:"Its password, or the hash of it."`
	DefaultPassword call.Password `arg:"default_password=None" doc:"A password that only a new role gets."`
	RefreshPassword bool          `arg:"refresh_password=None" doc:"Set the password on every run, for a server that hides the hashes."`
}

func (k roleKind) present(c *state.Context, a *roleArgs) (state.Result, error) {
	c.Secrets.Add(string(a.RolePassword))
	server, role := a.server(c), postgres.Role{Name: a.Name, Password: string(a.RolePassword), Rights: a.Rights}
	roles, err := server.Roles(c.Host, role.Password != "" && !a.RefreshPassword)
	if err != nil {
		return state.Result{}, err
	}
	pending, done := k.noun+" %s is set to be %s", "The "+strings.ToLower(k.noun)+" %s has been %s"
	if !roles.Has(postgres.Stored(a.Name)) {
		role.Password = cmp.Or(role.Password, string(a.DefaultPassword))
		return c.Act(server.SaveRole(k.create, role), state.Done(pending, a.Name, "created"), state.Done(done, a.Name, "created").Noting(a.Name, "Present"))
	}
	unmet, err := server.Unmet(c.Host, role, roles.Dict(postgres.Stored(a.Name)))
	if err != nil || unmet.Len() == 0 {
		return state.Done("%s %s is already present", k.noun, a.Name), err
	}
	changes := value.NewDict().Set(a.Name, unmet)
	return c.Act(server.SaveRole("ALTER ROLE", role.Changing(unmet)),
		state.Done(pending, a.Name, "updated").With(changes), state.Done(done, a.Name, "updated").With(changes))
}

func (k roleKind) absent(c *state.Context, a *nameArgs) (state.Result, error) {
	server := a.server(c)
	return remove(c, k.noun, a.Name, func(h *system.Host) (*value.Dict, error) { return server.Roles(h, false) }, server.Drop("ROLE", a.Name))
}
