package postgres

import (
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Cluster names one of Debian's PostgreSQL clusters.
type Cluster struct {
	Version string `arg:"version" doc:"PostgreSQL's major version."`
	Name    string `arg:"name='main'" doc:"The cluster."`
}

// NewCluster holds the arguments that describe a cluster.
type NewCluster struct {
	Cluster
	Port        string `arg:"port=None" doc:"Its port."`
	Locale      string `arg:"locale=None" doc:"Its locale."`
	Encoding    string `arg:"encoding=None" doc:"Its encoding."`
	Datadir     string `arg:"datadir=None" doc:"Its data folder."`
	GroupAccess bool   `arg:"allow_group_access=None" doc:"Let the owner's group read the data."`
	Checksums   bool   `arg:"data_checksums=None" doc:"Keep checksums of data pages."`
	SegmentSize string `arg:"wal_segsize=None" doc:"The size of a WAL segment, in megabytes."`
}

func (c Cluster) String() string { return c.Version + "/" + c.Name }

// Clusters describes each cluster, under "version/name".
func Clusters(h *system.Host) (*value.Dict, error) {
	output, err := program.New("pg_lsclusters", "postgresql-common").Output(h, "--no-header")
	clusters := value.NewDict()
	for _, line := range program.Lines(output) {
		if f := strings.Fields(line); len(f) >= 7 {
			port, _ := value.ParseInt(f[2], 10)
			clusters.Set(f[0]+"/"+f[1], value.NewDict().Set("port", port).Set("status", value.String(f[3])).
				Set("user", value.String(f[4])).Set("datadir", value.String(f[5])).Set("log", value.String(f[6])))
		}
	}
	return clusters, err
}

// Create makes the cluster, and leaves it stopped.
func (c NewCluster) Create(w system.Writer) (process.Result, error) {
	options := program.Options{}.Value("--port", c.Port).Value("--locale", c.Locale).Value("--encoding", c.Encoding).Value("--datadir", c.Datadir)
	initdb := program.Options{}.Switch("--allow-group-access", c.GroupAccess).Switch("--data-checksums", c.Checksums).Value("--wal-segsize", c.SegmentSize)
	if err := program.Operands(c.Version, c.Name); err != nil {
		return process.Result{}, err
	}
	return program.New("pg_createcluster", "postgresql-common", options...).With(c.Version, c.Name, "--").Run(w, initdb...)
}

// Remove deletes the cluster and its data. A running one is refused, unless stop is set.
func (c Cluster) Remove(stop bool) program.Step {
	return program.New("pg_dropcluster", "postgresql-common", program.When(stop, "--stop")...).StepOn(c.Version, c.Name)
}
