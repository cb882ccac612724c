package postgres

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

func storage() []*minion.Function {
	return []*minion.Function{
		list[*serverArgs]("postgres.tablespace_list", "tablespace", postgres.Server.Tablespaces),
		exists[*nameArgs]("postgres.tablespace_exists", "tablespace", postgres.Server.Tablespaces),
		minion.DeclareAction("postgres.tablespace_create", "Creates a tablespace.", func(c *minion.Context, a *tablespaceArgs) system.Action {
			return a.server(c).CreateTablespace(a.Name, a.Folder, a.Owner, a.Options)
		}),
		minion.DeclareAction("postgres.tablespace_alter", "Changes a tablespace.", func(c *minion.Context, a *changeArgs) system.Action {
			return a.server(c).AlterTablespace(a.Name, a.TablespaceChange)
		}),
		drop[*nameArgs]("postgres.tablespace_remove", "tablespace that is empty", "TABLESPACE"),
		call.Declare("postgres.datadir_exists", "Tells whether initdb has filled a folder.", func(c *minion.Context, a *folderArgs) (value.Value, error) {
			return value.Bool(postgres.IsDatadir(c.Host, a.Name)), nil
		}),
		minion.DeclareAction("postgres.datadir_init", "Fills a data folder with initdb.", func(c *minion.Context, a *postgres.Datadir) system.Action {
			return a.Init(c.Setting("postgres.bins_dir", ""))
		}),
		call.Declare("postgres.cluster_exists", "Tells whether Debian's tools know a cluster.", func(c *minion.Context, a *postgres.Cluster) (value.Value, error) {
			all, err := postgres.Clusters(c.Host)
			return value.Bool(all.Has(a.String())), err
		}),
		call.Declare("postgres.cluster_list", "Lists the clusters.", func(c *minion.Context, a *verboseArgs) (value.Value, error) {
			all, err := postgres.Clusters(c.Host)
			if a.Verbose {
				return all, err
			}
			return value.NewList(all.Keys()...), err
		}),
		call.Declare("postgres.cluster_create", "Creates a cluster with Debian's tools.", func(c *minion.Context, a *postgres.NewCluster) (value.Value, error) {
			return c.RunStep(a.Create)
		}),
		call.Declare("postgres.cluster_remove", "Deletes a cluster and its data.", func(c *minion.Context, a *removeArgs) (value.Value, error) {
			output, err := c.RunStep(a.Remove(a.Stop))
			if !value.Equal(output.Get("retcode"), value.Int(0)) {
				return output, err
			}
			return output.Set("changes", value.String("Successfully removed cluster "+a.String())), err
		}),
	}
}

type (
	tablespaceArgs struct {
		Name    string      `arg:"name" doc:"Its name."`
		Folder  string      `arg:"location" doc:"Its folder, which must exist."`
		Options *value.Dict `arg:"options=None" doc:"Settings such as seq_page_cost."`
		Owner   string      `arg:"owner=None" doc:"The role that owns it."`
		serverArgs
	}
	changeArgs struct {
		nameArgs
		postgres.TablespaceChange
	}
	folderArgs struct {
		Name string `arg:"name" doc:"The folder."`
	}
	verboseArgs struct {
		Verbose bool `arg:"verbose=False" doc:"Describe each."`
	}
	removeArgs struct {
		postgres.Cluster
		Stop bool `arg:"stop=False" doc:"Stop it first. Otherwise a running one is refused."`
	}
)
