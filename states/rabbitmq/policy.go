package rabbitmq

import (
	"strconv"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/state"
	"pinch/internal/system/program"
	"pinch/internal/system/rabbitmq"
	"pinch/internal/value"
	"pinch/render/json"
)

// Policy returns the rabbitmq_policy states.
func Policy() []*state.Function {
	return []*state.Function{
		state.Declare("rabbitmq_policy.present", "Sets a policy.", policyPresent),
		state.Declare("rabbitmq_policy.absent", "Removes a policy.", policyAbsent),
	}
}

type (
	policyNameArgs struct {
		nameArgs
		Vhost string `arg:"vhost='/'" doc:"The virtual host."`
	}
	policyArgs struct {
		policyNameArgs
		rabbitmq.Policy
	}
)

func policyPresent(c *state.Context, a *policyArgs) (state.Result, error) {
	definition, err := json.Load(&diag.Source{Name: "definition", Text: a.JSON()})
	if err != nil {
		return state.Result{}, call.BadArgument("definition", "%v", err)
	}
	all, err := a.Policies(c.Host, a.Vhost)
	if err != nil {
		return state.Result{}, err
	}
	priority, verb, changes := strconv.Itoa(a.Priority), "created", state.OldNew(value.NewDict(), value.String(a.Name))
	if have := all.Dict(a.Name); have != nil {
		current := have.Get("definition")
		if text, ok := current.(value.String); ok {
			current, _ = json.Load(&diag.Source{Text: string(text)}) // What cannot be read is set anew.
		}
		unmet := program.Options{}.Switch("Pattern", have.Text("pattern") != a.Pattern).Switch("Definition", !value.Equal(current, definition)).
			Switch("Applyto", a.ApplyTo != "" && have.Text("apply-to") != a.ApplyTo).Switch("Priority", have.Text("priority") != priority)
		if len(unmet) == 0 {
			return state.Done("Policy %s %s is already present", a.Vhost, a.Name), nil
		}
		verb, changes = "updated", state.OldNew(have, value.StringList(unmet...))
	}
	return c.Act(a.SetPolicy(a.Vhost, a.Name, a.Policy).Action, state.Done("Policy %s %s is set to be %s", a.Vhost, a.Name, verb).With(changes),
		state.Done("Policy %s %s has been %s", a.Vhost, a.Name, verb).With(changes))
}

func policyAbsent(c *state.Context, a *policyNameArgs) (state.Result, error) {
	if all, err := a.Policies(c.Host, a.Vhost); err != nil || !all.Has(a.Name) {
		return state.Done("Policy '%s %s' is not present.", a.Vhost, a.Name), err
	}
	changes := texts(a.Name, "")
	return c.Act(a.Do([]string{"clear_policy", "--vhost", a.Vhost}, a.Name).Action,
		state.Done("Policy '%s %s' will be removed.", a.Vhost, a.Name).With(changes), state.Done("Deleted").With(changes))
}
