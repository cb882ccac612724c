// Package rabbitmq manages a RabbitMQ broker through rabbitmqctl.
package rabbitmq

import (
	"cmp"
	"errors"
	"slices"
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
	return p.With("--silent")
}

// Do runs a command of rabbitmqctl.
func (b Broker) Do(command []string, operands ...string) system.Action {
	return b.tool(Client()).With(command...).With("--").Action(operands...)
}

// list gives the rows of a listing under the column key.
func (b Broker) list(h *system.Host, key string, command ...string) (*value.Dict, error) {
	const notRunning, noSuchThing, unreachable = 64, 65, 69
	result, err := b.tool(Client()).With("--formatter=json").Query(h, command...)
	if slices.Contains([]int{notRunning, noSuchThing, unreachable}, result.Code) {
		reason, _, _ := strings.Cut(result.Failure().Error(), "\n\n")
		return nil, system.Missing("%s", reason)
	}
	output, err := process.Output(result, err)
	if err != nil {
		return nil, err
	}
	answer, err := json.Load(&diag.Source{Name: "rabbitmqctl", Text: cmp.Or(strings.TrimSpace(output), "[]")})
	var rows []*value.Dict
	err = cmp.Or(err, call.Unpack(&rows, answer))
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
	all, err := b.list(h, "vhost", "list_user_permissions", "--", user)
	for vhost := range all.Iterate() {
		all.Dict(value.Str(vhost)).Delete("vhost")
	}
	return all, err
}

// WithPassword runs add_user or change_password, which read the password from standard input.
func (b Broker) WithPassword(command, user, password string) system.Action {
	if password != strings.TrimSpace(password) || strings.Contains(password, "\n") {
		return system.Refuse(errors.New("rabbitmqctl cannot read a password that has a line break, or space at an end"))
	}
	return b.tool(Client()).Fed(password+"\n").Action(command, "--", user)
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

// HasPlugin reports whether a plugin is enabled, by name or for another's sake.
func (b Broker) HasPlugin(h *system.Host, name string) (bool, error) {
	output, err := b.plugins().Output(h, "list", "--minimal", "--implicitly-enabled")
	return slices.Contains(strings.Fields(output), name), err
}

// SwitchPlugin carries out "enable" or "disable".
func (b Broker) SwitchPlugin(verb, name string) system.Action {
	return b.plugins().With(verb).ActionOn(name)
}
