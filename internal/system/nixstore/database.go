package nixstore

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"
	"golang.org/x/sys/unix"

	"pinch/nix/store"
)

// tables is schema 10. Nix adds the tables of its optional features itself.
const tables = `
create table if not exists ValidPaths (
	id integer primary key autoincrement not null, path text unique not null, hash text not null,
	registrationTime integer not null, deriver text, narSize integer, ultimate integer, sigs text, ca text);
create table if not exists Refs (
	referrer integer not null references ValidPaths(id) on delete cascade,
	reference integer not null references ValidPaths(id) on delete restrict,
	primary key (referrer, reference));
create table if not exists DerivationOutputs (
	drv integer not null references ValidPaths(id) on delete cascade,
	id text not null, path text not null, primary key (drv, id));
create index if not exists IndexReferrer on Refs(referrer);
create index if not exists IndexReference on Refs(reference);
create index if not exists IndexDerivationOutputs on DerivationOutputs(path);
create trigger if not exists DeleteSelfRefs before delete on ValidPaths
	begin delete from Refs where referrer = old.id and reference = old.id; end;`

const (
	pathColumns = "id path hash registrationTime deriver narSize ultimate sigs ca"
	busyTimeout = 10 * time.Minute
)

// database is Nix's record of the valid paths.
type database struct {
	mu         sync.Mutex
	file       string
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
}

func connect(file string, flags sqlite3.OpenFlag) (*database, error) {
	conn, err := sqlite3.OpenFlags(file, flags)
	if err != nil {
		return nil, fmt.Errorf("cannot open Nix's database %s: %w", file, err)
	}
	// A user who may only read cannot create the files of the log, so they stay.
	_, err = conn.FileControl("main", sqlite3.FCNTL_PERSIST_WAL, true)
	if err = errors.Join(err, conn.BusyTimeout(busyTimeout)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &database{file: file, conn: conn, statements: map[string]*sqlite3.Stmt{}}, nil
}

func createDatabase(file string, wal bool) error {
	empty, err := os.OpenFile(file, os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	if err := errors.Join(empty.Chmod(0o644), empty.Close()); err != nil {
		return err
	}
	db, err := connect(file, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	script := "begin immediate;" + tables + "commit;"
	if wal {
		script = "pragma journal_mode = wal;" + script
	}
	return errors.Join(db.failure(db.conn.Exec(script)), db.close())
}

// matchLogs gives the files of SQLite's log the owner and mode of the database, as
// Nix's SQLite does. Ours goes by the umask, and whoever can write the log can write the database.
func matchLogs(file string) {
	var want, info unix.Stat_t
	if unix.Stat(file, &want) != nil {
		return
	}
	for _, suffix := range []string{"-wal", "-shm"} {
		fd, err := unix.Open(file+suffix, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		if unix.Fstat(fd, &info) == nil && info.Nlink == 1 && (info.Mode != want.Mode || info.Uid != want.Uid) {
			// Only the log's owner can, and for anyone else it stays as it was.
			_, _ = unix.Fchmod(fd, want.Mode&0o777), unix.Fchown(fd, int(want.Uid), int(want.Gid))
		}
		unix.Close(fd)
	}
}

// openDatabase opens it for writing if there are pragmas.
func openDatabase(file, pragmas string) (*database, error) {
	flags := sqlite3.OPEN_READONLY
	if pragmas != "" {
		flags = sqlite3.OPEN_READWRITE
	}
	db, err := connect(file, flags)
	if err != nil {
		return nil, err
	}
	if err = db.failure(db.conn.Exec(pragmas)); err == nil {
		err = db.checkColumns()
	}
	if matchLogs(file); err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

func (db *database) checkColumns() error {
	var columns []string
	err := db.query("pragma table_info(ValidPaths)", func(row *sqlite3.Stmt) { columns = append(columns, row.ColumnText(1)) })
	if found := strings.Join(columns, " "); err == nil && found != pathColumns {
		err = fmt.Errorf("%s has a schema that pinch does not know, so it leaves this store alone: ValidPaths has the columns %q", db.file, found)
	}
	return err
}

func (db *database) close() (err error) {
	for _, statement := range db.statements {
		err = errors.Join(err, statement.Close())
	}
	return db.failure(errors.Join(err, db.conn.Close()))
}

func (db *database) failure(err error) error {
	if err != nil {
		err = fmt.Errorf("in Nix's database %s: %w", db.file, err)
	}
	return err
}

// query runs a statement whose arguments are strings and int64s. "" is null.
func (db *database) query(sql string, each func(row *sqlite3.Stmt), args ...any) (err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	statement := db.statements[sql]
	if statement == nil {
		if statement, _, err = db.conn.Prepare(sql); err != nil {
			return db.failure(err)
		}
		db.statements[sql] = statement
	}
	for i, arg := range args {
		if number, ok := arg.(int64); ok {
			err = errors.Join(err, statement.BindInt64(i+1, number))
		} else if arg == "" {
			err = errors.Join(err, statement.BindNull(i+1))
		} else {
			err = errors.Join(err, statement.BindText(i+1, arg.(string)))
		}
	}
	for err == nil && statement.Step() {
		each(statement)
	}
	return db.failure(errors.Join(err, statement.Reset()))
}

func (db *database) exec(sql string, args ...any) error {
	return db.query(sql, func(*sqlite3.Stmt) {}, args...)
}

func (db *database) transaction(begin string, work func() error) error {
	if err := db.exec(begin); err != nil {
		return err
	}
	err := work()
	if err == nil {
		err = db.exec("commit")
	}
	if err != nil && !db.conn.GetAutocommit() {
		err = errors.Join(err, db.exec("rollback"))
	}
	return err
}

func (db *database) has(path string) (valid bool, err error) {
	err = db.query("select 1 from ValidPaths where path = ?", func(*sqlite3.Stmt) { valid = true }, path)
	return valid, err
}

// arrival is a path that is on disk, and about to be valid.
type arrival struct {
	*store.Info
	// outputs are those of a derivation.
	outputs map[string]string
}

const idOfPath = "(select id from ValidPaths where path = ?)"

// register makes all of the paths valid, or none. A reference to a path that is not valid fails it.
func (db *database) register(arrivals []arrival) error {
	return db.transaction("begin immediate", func() (err error) {
		run := func(sql string, args ...any) {
			if err == nil {
				err = db.exec(sql, args...)
			}
		}
		for _, a := range arrivals {
			run(`insert into ValidPaths (path, hash, registrationTime, deriver, narSize, sigs, ca) values (?, ?, ?, ?, ?, ?, ?)
				on conflict (path) do update set hash = excluded.hash, narSize = excluded.narSize, sigs = excluded.sigs, ca = excluded.ca`,
				a.Path, "sha256:"+a.Hash.Base16(), time.Now().Unix(), a.Deriver, a.Size, strings.Join(a.Signatures, " "), a.ContentAddress)
		}
		for _, a := range arrivals {
			for _, reference := range a.References {
				run("insert or replace into Refs (referrer, reference) values ("+idOfPath+", "+idOfPath+")", a.Path, reference)
			}
			for name, output := range a.outputs {
				run("insert or replace into DerivationOutputs (drv, id, path) values ("+idOfPath+", ?, ?)", a.Path, name, output)
			}
		}
		return err
	})
}

// invalidate reports false, and does nothing, if a valid path refers to this one.
func (db *database) invalidate(path string) (bool, error) {
	err := db.exec("delete from ValidPaths where path = ?", path)
	if errors.Is(err, sqlite3.CONSTRAINT) {
		return false, nil
	}
	return err == nil, err
}

// graph returns, for each valid path, the paths that live as long as it does.
func (db *database) graph(keepDerivations, keepOutputs bool) (keeps, references map[string][]string, err error) {
	keeps, references = map[string][]string{}, map[string][]string{}
	paths := map[int64]string{}
	err = db.transaction("begin", func() error {
		err := db.query("select id, path, deriver from ValidPaths", func(row *sqlite3.Stmt) {
			path := row.ColumnText(1)
			paths[row.ColumnInt64(0)], keeps[path] = path, nil
			if deriver := row.ColumnText(2); keepDerivations && deriver != "" {
				keeps[path] = []string{deriver}
			}
		})
		err = errors.Join(err, db.query("select referrer, reference from Refs", func(row *sqlite3.Stmt) {
			from, to := paths[row.ColumnInt64(0)], paths[row.ColumnInt64(1)]
			keeps[from], references[from] = append(keeps[from], to), append(references[from], to)
		}))
		if err != nil || !keepOutputs {
			return err
		}
		return db.query("select drv, path from DerivationOutputs", func(row *sqlite3.Stmt) {
			from := paths[row.ColumnInt64(0)]
			keeps[from] = append(keeps[from], row.ColumnText(1))
		})
	})
	return keeps, references, err
}
