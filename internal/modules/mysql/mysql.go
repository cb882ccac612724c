// Package mysql holds the execution functions for MySQL and MariaDB.
package mysql

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/mysql"
	"pinch/internal/value"
)

// Functions returns the mysql module.
func Functions() []*minion.Function {
	return minion.Needing(mysql.Client(), append(administration(),
		declare("mysql.version", "Gives the server's version.", func(c *minion.Context, a *mysql.Server) (value.Value, error) {
			version, err := a.Version(c.Host)
			return value.String(version), err
		}),
		declare("mysql.query", "Runs SQL.", func(c *minion.Context, a *queryArgs) (value.Value, error) {
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return a.Query(w, a.In, string(a.SQL)) })
		}),
		declare("mysql.file_query", "Runs a file of SQL.", func(c *minion.Context, a *fileArgs) (value.Value, error) {
			sql, err := source.Read(c, source.Spec{URL: a.File})
			if err != nil {
				return nil, err
			}
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return a.Query(w, a.In, sql) })
		}),
		declare("mysql.db_list", "Lists the databases.", func(c *minion.Context, a *mysql.Server) (value.Value, error) {
			names, err := a.Databases(c.Host)
			return value.StringList(names...), err
		}),
		declare("mysql.db_exists", "Tells whether a database exists.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			found, err := a.Describe(c.Host, a.Name)
			return value.Bool(found != nil), err
		}),
		declare("mysql.db_tables", "Lists the tables of a database, or gives False if there is no such database.", tables),
		declare("mysql.db_create", "Creates a database.", func(c *minion.Context, a *databaseArgs) (value.Value, error) {
			return c.Attempt(a.SaveDatabase("CREATE", a.Database))
		}),
		declare("mysql.db_get", "Gives the character set and the collation of a database.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			found, err := a.Describe(c.Host, a.Name)
			return found.Clone(), err
		}),
		declare("mysql.alter_db", "Sets the character set or the collation of a database.", func(c *minion.Context, a *databaseArgs) (value.Value, error) {
			return c.Attempt(a.SaveDatabase("ALTER", a.Database))
		}),
		declare("mysql.db_remove", "Drops a database.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			return c.Attempt(a.DropDatabase(a.Name))
		}),
		declare("mysql.user_list", "Lists the accounts.", users),
		declare("mysql.user_exists", "Tells whether an account exists, with the password if one is given.", func(c *minion.Context, a *userArgs) (value.Value, error) {
			exists, matches, err := a.Find(c.Host, a.account(), a.Login)
			return value.Bool(matches || exists && !a.HasPassword()), err
		}),
		declare("mysql.user_info", "Gives the row of an account in mysql.user, or None.", func(c *minion.Context, a *accountArgs) (value.Value, error) {
			rows, err := a.Info(c.Host, a.account())
			return first(rows, value.None), err
		}),
		declare("mysql.verify_login", "Tells whether a user can log in with a password.", func(c *minion.Context, a *loginArgs) (value.Value, error) {
			admitted, err := a.Admits(c.Host, a.Name, a.Secret)
			return value.Bool(admitted), err
		}),
		declare("mysql.user_create", "Creates an account.", func(c *minion.Context, a *userArgs) (value.Value, error) {
			return c.Attempt(a.SaveAccount("CREATE", a.account(), a.Login))
		}),
		declare("mysql.user_chpass", "Sets the password of an account.", func(c *minion.Context, a *userArgs) (value.Value, error) {
			return c.Attempt(a.SaveAccount("ALTER", a.account(), a.Login))
		}),
		declare("mysql.user_remove", "Removes an account.", func(c *minion.Context, a *accountArgs) (value.Value, error) {
			return c.Attempt(a.DropAccount(a.account()))
		}),
		declare("mysql.user_grants", "Lists the grants of an account.", func(c *minion.Context, a *accountArgs) (value.Value, error) {
			grants, err := a.Grants(c.Host, a.account())
			return value.StringList(grants...), err
		}),
		declare("mysql.grant_exists", "Tells whether an account has privileges.", func(c *minion.Context, a *grantArgs) (value.Value, error) {
			all, _, err := a.Holds(c.Host, a.Grant)
			return value.Bool(all), err
		}),
		declare("mysql.grant_add", "Grants privileges.", func(c *minion.Context, a *grantArgs) (value.Value, error) {
			return c.Attempt(a.Give(a.Grant, false, nil))
		}),
		declare("mysql.grant_revoke", "Revokes privileges.", func(c *minion.Context, a *grantArgs) (value.Value, error) {
			return c.Attempt(a.Revoke(a.Grant))
		}),
	)...)
}

func declare[A mysql.Connecting](name, doc string, run func(*minion.Context, A) (value.Value, error)) *minion.Function {
	return call.Declare(name, doc, mysql.Configured(run))
}

type (
	queryArgs struct {
		In  string   `arg:"database" doc:"The database."`
		SQL call.Raw `arg:"query" doc:"The SQL."`
		mysql.Server
	}
	fileArgs struct {
		In   string `arg:"database" doc:"The database."`
		File string `arg:"file_name" doc:"The path or URL of the SQL."`
		mysql.Server
	}
	loginArgs struct {
		Name   string `arg:"user" doc:"The user."`
		Secret string `arg:"password=None" doc:"The password."`
		mysql.Server
	}
	nameArgs struct {
		Name string `arg:"name" doc:"The database."`
		mysql.Server
	}
	databaseArgs struct {
		mysql.Database
		mysql.Server
	}
	whoArgs struct {
		Name string `arg:"user" doc:"The user."`
		From string `arg:"host='localhost'" doc:"The host from which it connects."`
	}
	accountArgs struct {
		whoArgs
		mysql.Server
	}
	userArgs struct {
		whoArgs
		mysql.Login
		mysql.Server
	}
	grantArgs struct {
		mysql.Grant
		mysql.Server
	}
)

func (a whoArgs) account() mysql.Account { return mysql.Account{Name: a.Name, Host: a.From} }

func tables(c *minion.Context, a *nameArgs) (value.Value, error) {
	if found, err := a.Describe(c.Host, a.Name); found == nil {
		return value.False, err
	}
	names, err := a.Tables(c.Host, a.Name)
	return value.StringList(names...), err
}

func users(c *minion.Context, a *mysql.Server) (value.Value, error) {
	accounts, err := a.Accounts(c.Host)
	all := value.NewList()
	for _, account := range accounts {
		all.Append(value.NewDict().Set("User", value.String(account.Name)).Set("Host", value.String(account.Host)))
	}
	return all, err
}
