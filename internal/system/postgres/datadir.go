package postgres

import (
	"cmp"
	"path/filepath"
	"slices"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Datadir holds the arguments that describe a new data folder.
type Datadir struct {
	Name      string `arg:"name" doc:"The folder."`
	Auth      string `arg:"auth='password'" doc:"How local users log in."`
	User      string `arg:"user=None" doc:"The superuser. By default runas."`
	Password  string `arg:"password=None" doc:"The superuser's password."`
	Encoding  string `arg:"encoding='UTF8'" doc:"The encoding of new databases."`
	Locale    string `arg:"locale=None" doc:"Their locale."`
	WAL       string `arg:"waldir=None" doc:"Another folder for the write-ahead log."`
	Checksums bool   `arg:"checksums=False" doc:"Keep checksums of data pages."`
	Runas     string `arg:"runas=None" doc:"The host's user that owns it. By default postgres."`
}

// IsDatadir reports whether initdb has filled a folder.
func IsDatadir(h *system.Host, folder string) bool {
	return files.IsFile(h, filepath.Join(folder, "PG_VERSION")) && files.IsFile(h, filepath.Join(folder, "postgresql.conf"))
}

// initdb is seldom on the path. Without a folder to look in, that of the newest server will do.
func initdb(h *system.Host, folder string) program.Program {
	found := files.Glob(h, filepath.Join(cmp.Or(folder, "/usr/lib/postgresql/[1-9][0-9]/bin"), "initdb"))
	return program.New(cmp.Or(process.Which("initdb"), slices.Max(append(found, "")), "initdb"), "postgresql")
}

// Init fills the folder. The server's programs may be in the folder programs.
func (d Datadir) Init(programs string) system.Action {
	return func(w system.Writer) error {
		runas := cmp.Or(d.Runas, "postgres")
		p := initdb(w.Host(), programs).As(runas).With(program.Options{}.Value("--pgdata", d.Name).Value("--username", cmp.Or(d.User, runas)).
			Value("--auth", d.Auth).Value("--encoding", d.Encoding).Value("--locale", d.Locale).Value("--waldir", d.WAL).Switch("--data-checksums", d.Checksums)...)
		if d.Password == "" {
			return p.Action()(w)
		}
		private, err := owner.Private(w.Host(), runas)
		if err != nil {
			return err
		}
		return files.WithTemp(w, "", "", files.Text(d.Password), private, func(path string) error { return p.Action("--pwfile=" + path)(w) })
	}
}
