// Package mysql holds the states of the mysql_* modules.
package mysql

import (
	"pinch/internal/state"
	"pinch/internal/system/mysql"
	"pinch/internal/value"
)

func declare[A mysql.Connecting](name, doc string, run func(*state.Context, A) (state.Result, error)) *state.Function {
	return state.Declare(name, doc, mysql.Configured(run))
}

// User returns the mysql_user states.
func User() []*state.Function {
	return []*state.Function{
		declare("mysql_user.present", "Creates a MySQL account, or sets its password.", userPresent),
		declare("mysql_user.absent", "Removes a MySQL account.", userAbsent),
	}
}

// Grants returns the mysql_grants states.
func Grants() []*state.Function {
	return []*state.Function{
		declare("mysql_grants.present", "Grants privileges to an account.", granted),
		declare("mysql_grants.absent", "Revokes privileges from an account.", revoked),
	}
}

type (
	accountArgs struct {
		Name string `arg:"name" doc:"The user."`
		From string `arg:"host='localhost'" doc:"The host from which it connects."`
		mysql.Server
	}
	userArgs struct {
		accountArgs
		mysql.Login
	}
	grantArgs struct {
		Name string `arg:"name" doc:"A label."`
		mysql.Grant
		mysql.Server
	}
	newGrantArgs struct {
		grantArgs
		RevokeFirst bool        `arg:"revoke_first=False" doc:"If something is missing, first revoke all that the account has on that database or table."`
		TLS         value.Value `arg:"ssl_option=False" doc:"A list of {SSL: True}, {X509: True}, {SUBJECT: text}, {ISSUER: text} or {CIPHER: text}."`
	}
)

func (a *accountArgs) account() mysql.Account { return mysql.Account{Name: a.Name, Host: a.From} }

// describe gives the endings of the comments for an account that is there, and for a new one.
func (a *userArgs) describe() (present, added string) {
	if a.Passwordless {
		added = " with passwordless login"
	}
	switch present = added; {
	case a.HasPassword() && a.Plugin != mysql.NativePlugin:
		present = ". Unable to verify password."
	case a.Secret != "":
		present = " with the desired password"
	case a.Hash != "":
		present = " with the desired password hash"
	}
	if a.UnixSocket {
		added += " using unix_socket"
	}
	return present, added
}

func userPresent(c *state.Context, a *userArgs) (state.Result, error) {
	c.Secrets.Add(string(a.Secret))
	if err := a.Check(); err != nil {
		return state.Result{}, err
	}
	account, verb := a.account(), "cleared"
	present, added := a.describe()
	switch exists, matches, err := a.Find(c.Host, account, a.Login); {
	case err != nil, matches:
		return state.Done("User %s is already present%s", account, present), err
	case !exists:
		return c.Act(a.SaveAccount("CREATE", account, a.Login), state.Done("User %s is set to be added%s", account, added),
			state.Done("The user %s has been added%s", account, added).Noting(a.Name, "Present"))
	case a.HasPassword():
		verb = "changed"
	}
	return c.Act(a.SaveAccount("ALTER", account, a.Login), state.Done("Password for user %s is set to be %s", account, verb),
		state.Done("Password for user %s has been %s", account, verb).Noting(a.Name, "Updated"))
}

func userAbsent(c *state.Context, a *accountArgs) (state.Result, error) {
	account := a.account()
	if exists, _, err := a.Find(c.Host, account, mysql.Login{}); err != nil || !exists {
		return state.Done("User %s is not present, so it cannot be removed", account), err
	}
	return c.Act(a.DropAccount(account), state.Done("User %s is set to be removed", account),
		state.Done("User %s has been removed", account).Noting(a.Name, "Absent"))
}

func granted(c *state.Context, a *newGrantArgs) (state.Result, error) {
	if all, _, err := a.Holds(c.Host, a.Grant); err != nil || all {
		return state.Done("Grant %s on %s to %s is already present", a.Privileges, a.On, a.Account()), err
	}
	return c.Act(a.Give(a.Grant, a.RevokeFirst, a.TLS), state.Done("MySQL grant %s is set to be created", a.Name),
		state.Done("Grant %s on %s to %s has been added", a.Privileges, a.On, a.Account()).Noting(a.Name, "Present"))
}

func revoked(c *state.Context, a *grantArgs) (state.Result, error) {
	if _, some, err := a.Holds(c.Host, a.Grant); err != nil || !some {
		return state.Done("Grant %s on %s to %s is not present, so it cannot be revoked", a.Privileges, a.On, a.Account()), err
	}
	return c.Act(a.Revoke(a.Grant), state.Done("MySQL grant %s is set to be revoked", a.Name),
		state.Done("Grant %s on %s for %s has been revoked", a.Privileges, a.On, a.Account()).Noting(a.Name, "Absent"))
}
