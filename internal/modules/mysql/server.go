package mysql

import (
	"cmp"
	"strings"

	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/mysql"
	"pinch/internal/value"
)

func administration() []*minion.Function {
	return []*minion.Function{
		declare("mysql.status", "Gives the server's counters.", func(c *minion.Context, a *mysql.Server) (value.Value, error) {
			return a.Variables(c.Host, "SHOW STATUS")
		}),
		variables("mysql.showvariables", "SHOW VARIABLES"), variables("mysql.showglobal", "SHOW GLOBAL VARIABLES"),
		replication("mysql.get_master_status", "SHOW MASTER STATUS"), replication("mysql.get_slave_status", "SHOW SLAVE STATUS"),
		declare("mysql.slave_lag", "Gives the seconds that a replica is behind: -1 if it is none, and -2 if it is not running.", lag),
		declare("mysql.processlist", "Describes each connection.", func(c *minion.Context, a *mysql.Server) (value.Value, error) {
			return a.Records(c.Host, "SHOW FULL PROCESSLIST")
		}),
		maintenance("check"), maintenance("repair"), maintenance("optimize"),
		declare("mysql.plugins_list", "Gives the name and the status of each plugin.", func(c *minion.Context, a *mysql.Server) (value.Value, error) {
			all, err := a.Variables(c.Host, "SHOW PLUGINS")
			return pairs(all, "name", "status"), err
		}),
		declare("mysql.plugin_status", "Gives the status of a plugin, or ''.", func(c *minion.Context, a *pluginArgs) (value.Value, error) {
			status, err := pluginStatus(c, a.Server, a.Name)
			return value.String(status), err
		}),
		declare("mysql.plugin_add", "Loads a plugin.", func(c *minion.Context, a *libraryArgs) (value.Value, error) {
			if status, err := pluginStatus(c, a.Server, a.Name); err != nil || status != "" {
				return value.True, err
			}
			return c.Attempt(a.InstallPlugin(a.Name, cmp.Or(a.Library, a.Name+".so")))
		}),
		declare("mysql.plugin_remove", "Unloads a plugin.", func(c *minion.Context, a *pluginArgs) (value.Value, error) {
			if status, err := pluginStatus(c, a.Server, a.Name); err != nil || status == "" {
				return value.True, err
			}
			return c.Attempt(a.UninstallPlugin(a.Name))
		}),
	}
}

type (
	tableArgs struct {
		Name  string `arg:"name" doc:"The database."`
		Table string `arg:"table=None" doc:"The table. By default each."`
		mysql.Server
	}
	pluginArgs struct {
		Name string `arg:"name" doc:"The plugin."`
		mysql.Server
	}
	libraryArgs struct {
		Name    string `arg:"name" doc:"The plugin."`
		Library string `arg:"soname=None" doc:"Its library. By default the name with '.so'."`
		mysql.Server
	}
)

func pluginStatus(c *minion.Context, s mysql.Server, name string) (string, error) {
	all, err := s.Variables(c.Host, "SELECT LOWER(plugin_name), plugin_status FROM information_schema.plugins")
	return all.Text(strings.ToLower(name)), err
}

func first(rows *value.List, otherwise value.Value) value.Value {
	return append(rows.Items, otherwise)[0]
}

func pairs(all *value.Dict, key, content string) *value.List {
	list := value.NewList()
	for name, v := range all.All() {
		list.Append(value.NewDict().Set(key, name).Set(content, v))
	}
	return list
}

func variables(name, query string) *minion.Function {
	return declare(name, "Gives the rows of `"+query+"`.", func(c *minion.Context, a *mysql.Server) (value.Value, error) {
		all, err := a.Variables(c.Host, query)
		return pairs(all, "Variable_name", "Value"), err
	})
}

func replication(name, query string) *minion.Function {
	return declare(name, "Gives the row of `"+query+"`, or an empty list.", func(c *minion.Context, a *mysql.Server) (value.Value, error) {
		rows, err := a.Records(c.Host, query)
		return first(rows, value.NewList()), err
	})
}

func lag(c *minion.Context, a *mysql.Server) (value.Value, error) {
	rows, err := a.Records(c.Host, "SHOW SLAVE STATUS")
	switch status, isReplica := first(rows, nil).(*value.Dict); {
	case !isReplica:
		return value.Int(-1), err
	case status.Text("Slave_IO_Running") != "Yes":
		return value.Int(-2), nil
	default:
		return status.Get("Seconds_Behind_Master"), nil
	}
}

func maintenance(verb string) *minion.Function {
	command := strings.ToUpper(verb)
	return declare("mysql.db_"+verb, "Runs `"+command+" TABLE`, and gives the server's report.", func(c *minion.Context, a *tableArgs) (value.Value, error) {
		return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
			if a.Table != "" {
				return a.Maintain(w, command, a.Name, a.Table)
			}
			tables, err := a.Tables(c.Host, a.Name)
			reports := value.NewList()
			for _, table := range tables {
				report, err := a.Maintain(w, command, a.Name, table)
				if err != nil {
					return nil, err
				}
				reports.Append(report)
			}
			return reports, err
		})
	})
}
