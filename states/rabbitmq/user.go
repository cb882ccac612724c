// Package rabbitmq holds the states of the rabbitmq_* modules.
package rabbitmq

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/rabbitmq"
	"pinch/internal/value"
)

// User returns the rabbitmq_user states.
func User() []*state.Function {
	return []*state.Function{
		state.Declare("rabbitmq_user.present", "Creates a user, or sets its password, tags and permissions.", userPresent),
		state.Declare("rabbitmq_user.absent", "Removes a user.", userAbsent),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"Its name."`
		rabbitmq.Broker
	}
	userArgs struct {
		nameArgs
		Password string        `arg:"password=None" doc:"Its password."`
		Force    bool          `arg:"force=False" doc:"Set the password on every run, or with none clear it."`
		Tags     value.Value   `arg:"tags=None" doc:"Its tags, as a list or with spaces."`
		Perms    []*value.Dict `arg:"perms=None" doc:"A list of {vhost: [configure, write, read]}."`
	}
)

func texts(before, after string) *value.Dict {
	return state.OldNew(value.String(before), value.String(after))
}

// userPlan gathers the changes to a user.
type userPlan struct {
	*userArgs
	steps   []system.Action
	changes *value.Dict
}

func userPresent(c *state.Context, a *userArgs) (state.Result, error) {
	users, err := a.Users(c.Host)
	if err != nil {
		return state.Result{}, err
	}
	p, have := userPlan{userArgs: a, changes: value.NewDict()}, users.Dict(a.Name)
	if err := p.login(c.Host, have != nil); err != nil {
		return state.Result{}, err
	}
	tags, old := strings.Fields(strings.Join(value.Strings(a.Tags), " ")), value.Strings(have.Get("tags"))
	if !value.IsNone(a.Tags) && !slices.Equal(slices.Sorted(slices.Values(tags)), slices.Sorted(slices.Values(old))) {
		if len(old) == 0 {
			old = []string{""} // As Salt reports no tags.
		}
		p.steps = append(p.steps, a.Do([]string{"set_user_tags"}, append([]string{a.Name}, tags...)...).Action)
		p.changes.Set("tags", state.OldNew(value.StringList(old...), value.StringList(tags...)))
	}
	pending := state.Done("Configuration for '%s' will change.", a.Name).With(p.changes)
	switch err := p.permissions(c.Host, have != nil); {
	case err != nil, p.steps == nil && len(tags)+len(a.Perms) == 0:
		return state.Done("User '%s' is already present.", a.Name), err
	case p.steps == nil:
		return state.Done("'%s' is already in the desired state.", a.Name), nil
	case have == nil:
		pending = state.Done("User '%s' is set to be created.", a.Name).With(value.NewDict().Set("user", p.changes.Get("user")))
	}
	return c.Act(system.InTurn(p.steps...), pending, state.Done("'%s' was configured.", a.Name).With(p.changes))
}

func (p *userPlan) login(h *system.Host, exists bool) (err error) {
	clearPassword, current := p.Do([]string{"clear_password"}, p.Name).Action, !p.Force
	if exists && current && p.Password != "" {
		current, err = p.HasPassword(h, p.Name, p.Password)
	}
	switch {
	case !exists:
		p.steps = append(p.steps, p.AddUser(p.Name, p.Password).Action)
		p.changes.Set("user", texts("", p.Name))
	case current:
	case p.Password == "":
		p.steps = append(p.steps, clearPassword)
		p.changes.Set("password", texts("Removed password.", ""))
	default:
		p.steps = append(p.steps, p.WithPassword("change_password", p.Name, p.Password).Action)
		p.changes.Set("password", texts("", "Set password."))
	}
	return err
}

func (p *userPlan) permissions(h *system.Host, exists bool) (err error) {
	var have *value.Dict
	if exists && p.Perms != nil {
		have, err = p.Permissions(h, p.Name)
	}
	before, after := value.NewDict(), value.NewDict()
	for _, entry := range p.Perms {
		for key, listed := range entry.All() {
			vhost, patterns, want := value.Str(key), value.Strings(listed), value.NewDict()
			if len(patterns) != 3 {
				return call.BadArgument("perms", "'%s' needs three patterns: configure, write and read", vhost)
			}
			for i, right := range []string{"configure", "write", "read"} {
				want.Set(right, value.String(patterns[i]))
			}
			if !value.Equal(want, have.Get(vhost)) {
				p.steps = append(p.steps, p.SetPermissions(vhost, p.Name, patterns...).Action)
				before.Update(have.Dict(vhost))
				after.Set(vhost, want)
			}
		}
	}
	if before.Len() > 0 {
		p.changes.Set("perms", state.OldNew(before, after))
	} else if after.Len() > 0 {
		p.changes.Set("perms", value.NewDict().Set("new", after))
	}
	return err
}

func userAbsent(c *state.Context, a *nameArgs) (state.Result, error) {
	if users, err := a.Users(c.Host); err != nil || !users.Has(a.Name) {
		return state.Done("The user '%s' is not present.", a.Name), err
	}
	changes := value.NewDict().Set("name", texts(a.Name, ""))
	return c.Act(a.Do([]string{"delete_user"}, a.Name).Action, state.Done("The user '%s' will be removed.", a.Name).With(changes),
		state.Done("The user '%s' was removed.", a.Name).With(changes))
}
