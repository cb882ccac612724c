// Package rabbitmq manages a RabbitMQ broker through rabbitmqctl.
package rabbitmq

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
	"pinch/render/json"
)

// Client is rabbitmqctl.
func Client() program.Program { return program.New("rabbitmqctl", "rabbitmq-server") }

// Broker holds the argument that says how to reach the broker.
type Broker struct {
	Runas string `arg:"runas=None" doc:"The user to run rabbitmqctl as."`
}

func (b Broker) tool(p program.Program) program.Program {
	p.User, p.KeepLocale = b.Runas, true // Elixir reads names in the locale's encoding.
	p.Env = []string{"LC_ALL=C.UTF-8"}
	return p
}

// Do runs a command of rabbitmqctl.
func (b Broker) Do(command []string, operands ...string) program.Step {
	return b.tool(Client()).With(command...).With("--").With(operands...).StepOn()
}

// Report gives the text of "status" or "cluster_status".
func (b Broker) Report(h *system.Host, command string) (string, error) {
	output, err := b.tool(Client()).Output(h, command)
	return strings.TrimSpace(output), err
}

// ask gives the data of a command that changes nothing.
func (b Broker) ask(h *system.Host, command ...string) (value.Value, error) {
	const notRunning, noSuchThing, unreachable = 64, 65, 69
	result, err := b.tool(Client()).With("--silent", "--formatter=json").Query(h, command...)
	if slices.Contains([]int{notRunning, noSuchThing, unreachable}, result.Code) {
		reason, _, _ := strings.Cut(result.Failure().Error(), "\n\n")
		return nil, system.Missing("%s", reason)
	}
	output, err := process.Output(result, err)
	if err != nil {
		return nil, err
	}
	return json.Load(&diag.Source{Name: "rabbitmqctl", Text: cmp.Or(strings.TrimSpace(output), "[]")})
}

// list gives the rows of a listing under the column key.
func (b Broker) list(h *system.Host, key string, command ...string) (*value.Dict, error) {
	answer, err := b.ask(h, command...)
	if err != nil {
		return nil, err
	}
	var rows []*value.Dict
	err = call.Unpack(&rows, answer)
	all := value.NewDict()
	for _, row := range rows {
		all.Set(row.Text(key), row)
	}
	return all, err
}

// Users gives the row of each user, with its "tags".
func (b Broker) Users(h *system.Host) (*value.Dict, error) { return b.list(h, "user", "list_users") }

// Vhosts gives the row of each virtual host.
func (b Broker) Vhosts(h *system.Host) (*value.Dict, error) { return b.list(h, "name", "list_vhosts") }

// Policies gives the row of each policy of a virtual host.
func (b Broker) Policies(h *system.Host, vhost string) (*value.Dict, error) {
	return b.list(h, "name", "list_policies", "--vhost", vhost)
}

// Permissions gives a user's patterns "configure", "write" and "read" for each virtual host.
func (b Broker) Permissions(h *system.Host, user string) (*value.Dict, error) {
	return b.permissions(h, "vhost", "list_user_permissions", "--", user)
}

// Permitted gives each user's patterns on a virtual host.
func (b Broker) Permitted(h *system.Host, vhost string) (*value.Dict, error) {
	return b.permissions(h, "user", "list_permissions", "--vhost", vhost)
}

func (b Broker) permissions(h *system.Host, key string, command ...string) (*value.Dict, error) {
	all, err := b.list(h, key, command...)
	for name := range all.Iterate() {
		all.Dict(value.Str(name)).Delete(key)
	}
	return all, err
}

// Queues gives the row of each queue of a virtual host, with its "messages".
func (b Broker) Queues(h *system.Host, vhost string) (*value.Dict, error) {
	return b.list(h, "name", "list_queues", "--vhost", vhost)
}

// WithPassword runs add_user or change_password, which read the password from standard input.
func (b Broker) WithPassword(command, user, password string) program.Step {
	if password != strings.TrimSpace(password) || strings.Contains(password, "\n") {
		return func(system.Writer) (process.Result, error) {
			return process.Result{}, errors.New("rabbitmqctl cannot read a password that has a line break, or space at an end")
		}
	}
	return b.tool(Client()).Fed(password+"\n").With(command, "--", user).StepOn()
}

// AddUser creates a user. With no password, it cannot log in with one.
func (b Broker) AddUser(user, password string) program.Step {
	return func(w system.Writer) (process.Result, error) {
		result, err := b.WithPassword("add_user", user, cmp.Or(password, rand.Text()))(w)
		if err == nil && password == "" {
			err = b.Do([]string{"clear_password"}, user).Action(w)
		}
		return result, err
	}
}

// SetPermissions gives a user the patterns to configure, write and read on a virtual host.
func (b Broker) SetPermissions(vhost, user string, patterns ...string) program.Step {
	return b.Do([]string{"set_permissions", "--vhost", vhost}, append([]string{user}, patterns...)...)
}

// Policy holds the arguments that describe a policy.
type Policy struct {
	Pattern    string      `arg:"pattern" doc:"A regular expression for the names that it applies to."`
	Definition value.Value `arg:"definition" doc:"Its settings, as a dict or as JSON."`
	Priority   int         `arg:"priority=0" doc:"Of the policies that match, the highest wins."`
	ApplyTo    string      `arg:"apply_to=None" doc:"queues, exchanges or all."`
}

// JSON gives the definition as text.
func (p Policy) JSON() string {
	if _, isDict := p.Definition.(*value.Dict); isDict {
		text, _ := json.Dump(p.Definition, json.Options{}) // The broker refuses an empty one.
		return text
	}
	return value.Str(p.Definition)
}

// SetPolicy creates or replaces a policy.
func (b Broker) SetPolicy(vhost, name string, p Policy) program.Step {
	command := program.Options{"set_policy", "--vhost", vhost}.Value("--priority", strconv.Itoa(p.Priority)).Value("--apply-to", p.ApplyTo)
	return b.Do(command, name, p.Pattern, p.JSON())
}

// HasPassword reports whether a user can log in with it.
func (b Broker) HasPassword(h *system.Host, user, password string) (bool, error) {
	const refused = 65
	result, err := b.tool(Client()).Fed(password+"\n").Query(h, "authenticate_user", "--", user)
	if err != nil || result.Code == refused {
		return false, err
	}
	return result.Code == 0, result.Failure()
}

func (b Broker) plugins() program.Program {
	return b.tool(program.New("rabbitmq-plugins", "rabbitmq-server"))
}

// Plugins lists them all, or those that an option of rabbitmq-plugins picks.
func (b Broker) Plugins(h *system.Host, options ...string) ([]string, error) {
	output, err := b.plugins().With("--silent", "list", "--minimal").Output(h, options...)
	return strings.Fields(output), err
}

// HasPlugin reports whether a plugin is enabled, by name or for another's sake.
func (b Broker) HasPlugin(h *system.Host, name string) (bool, error) {
	enabled, err := b.Plugins(h, "--implicitly-enabled")
	return slices.Contains(enabled, name), err
}

// SwitchPlugin carries out "enable" or "disable".
func (b Broker) SwitchPlugin(verb, name string) program.Step {
	return b.plugins().With(verb).StepOn(name)
}
