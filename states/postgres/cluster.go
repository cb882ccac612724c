package postgres

import (
	"pinch/internal/state"
	"pinch/internal/system/postgres"
	"pinch/internal/system/program"
)

// Cluster returns the postgres_cluster states.
func Cluster() []*state.Function {
	return []*state.Function{
		state.Declare("postgres_cluster.present", "Creates a cluster with Debian's tools.", clusterPresent),
		state.Declare("postgres_cluster.absent", "Stops a cluster and deletes its data.", clusterAbsent),
	}
}

func clusterPresent(c *state.Context, a *postgres.NewCluster) (state.Result, error) {
	all, err := postgres.Clusters(c.Host)
	switch have := all.Dict(a.String()); {
	case err != nil:
		return state.Result{}, err
	case have == nil:
		return c.Act(program.Step(a.Create).Action, state.Done("Cluster %s is set to be created", a), state.Done("The cluster %s has been created", a).Noting(a.String(), "Present"))
	case differs(a.Port, have.Text("port")), differs(a.Datadir, have.Text("datadir")):
		return state.Fail("Cluster %s has wrong parameters which couldn't be changed on fly.", a), nil
	}
	return state.Done("Cluster %s is already present", a), nil
}

func clusterAbsent(c *state.Context, a *postgres.Cluster) (state.Result, error) {
	result, err := remove(c, "Cluster", a.String(), postgres.Clusters, a.Remove(true).Action)
	if result.Changed() {
		result = result.Noting(a.Name, "Absent")
	}
	return result, err
}

// Initdb returns the postgres_initdb state.
func Initdb() []*state.Function {
	return []*state.Function{state.Declare("postgres_initdb.present", "Fills a data folder with initdb.", initialized)}
}

func initialized(c *state.Context, a *postgres.Datadir) (state.Result, error) {
	c.Secrets.Add(a.Password)
	subject := "Postgres data directory " + a.Name
	if postgres.IsDatadir(c.Host, a.Name) {
		return state.Done("%s is already present", subject), nil
	}
	return c.Act(a.Init(c.Setting("postgres.bins_dir", "")), state.Done("%s is set to be initialized", subject),
		state.Done("%s has been initialized", subject).Noting(a.Name, "Present"))
}
