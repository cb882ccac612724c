package postgres

import (
	"slices"
	"strconv"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/render/json"
)

// Rights are the arguments that describe a role. What is unset stays as it is.
type Rights struct {
	CreateDB    *bool    `arg:"createdb=None" doc:"May create databases."`
	CreateRoles *bool    `arg:"createroles=None" doc:"May create roles."`
	Encrypted   Hashing  `arg:"encrypted=None" doc:"How the password is hashed: md5, the default, or scram-sha-256."`
	Superuser   *bool    `arg:"superuser=None" doc:"May do anything."`
	Replication *bool    `arg:"replication=None" doc:"May start replication."`
	Inherit     *bool    `arg:"inherit=None" doc:"Has the privileges of its groups."`
	Login       *bool    `arg:"login=None" doc:"May log in. By default a new user may, and a new group may not."`
	ValidUntil  string   `arg:"valid_until=None" doc:"When the password expires."`
	Groups      []string `arg:"groups=None" doc:"Roles to be a member of, as a list or with commas."`
}

// Role is a user or a group, as it should be.
type Role struct {
	Name, Password string
	Connections    *int
	Rights
}

type attribute struct {
	argument, keyword, column string
	want                      *bool
}

func (r Rights) attributes() []attribute {
	return []attribute{
		{"createdb", "CREATEDB", "can create databases", r.CreateDB},
		{"inherit", "INHERIT", "inherits privileges", r.Inherit},
		{"login", "LOGIN", "can login", r.Login},
		{"createroles", "CREATEROLE", "can create roles", r.CreateRoles},
		{"replication", "REPLICATION", "replication", r.Replication},
		{"superuser", "SUPERUSER", "superuser", r.Superuser},
	}
}

func (r Rights) groups() []string {
	return strings.FieldsFunc(strings.Join(r.Groups, ","), func(c rune) bool { return c == ',' })
}

// Roles describes each role. Only a superuser may ask for the hashes of passwords.
func (s Server) Roles(h *system.Host, passwords bool) (*value.Dict, error) {
	hashes := ""
	if passwords {
		hashes = `coalesce((SELECT rolpassword FROM pg_authid a WHERE a.oid = r.oid), '') AS password,`
	}
	rows, err := s.Rows(h, `SELECT rolname, row_to_json(facts) AS facts FROM pg_roles r, LATERAL (SELECT
		rolsuper AS superuser, rolinherit AS "inherits privileges", rolcreaterole AS "can create roles",
		rolcreatedb AS "can create databases", NULL AS "can update system catalogs", rolcanlogin AS "can login",
		rolreplication AS replication, NULL AS connections, nullif(rolvaliduntil::timestamp(0)::text, 'infinity') AS "expiry time",
		coalesce(rolconfig::text, '') AS "defaults variables", `+hashes+`
		ARRAY(SELECT pg_get_userbyid(roleid) FROM pg_auth_members WHERE member = r.oid) AS groups) facts`)
	roles := value.NewDict()
	for _, row := range rows {
		facts, err := json.Load(&diag.Source{Name: "psql", Text: row.Text("facts")})
		if err != nil {
			return nil, err
		}
		roles.Set(row.Text("rolname"), facts)
	}
	return roles, err
}

// Unmet returns what differs from an entry of Roles, by the names of the arguments.
func (s Server) Unmet(h *system.Host, want Role, have *value.Dict) (*value.Dict, error) {
	unmet := value.NewDict()
	for _, a := range want.attributes() {
		if a.want != nil && *a.want != value.Truth(have.Get(a.column)) {
			unmet.Set(a.argument, value.Bool(*a.want))
		}
	}
	if want.Password != "" && !want.Encrypted.matches(want.Name, want.Password, have.Text("password")) {
		unmet.Set("password", value.True)
	}
	if want.ValidUntil != "" {
		rows, err := s.Rows(h, "SELECT "+literal(want.ValidUntil)+"::timestamptz::timestamp(0) AS at")
		if err != nil {
			return nil, err
		}
		if strings.TrimPrefix(rows[0].Text("at"), "infinity") != have.Text("expiry time") {
			unmet.Set("valid_until", value.String(want.ValidUntil))
		}
	}
	joined := value.Strings(have.Get("groups"))
	if missing := slices.DeleteFunc(want.groups(), func(g string) bool { return slices.Contains(joined, Stored(g)) }); len(missing) > 0 {
		unmet.Set("groups", value.StringList(missing...))
	}
	return unmet, nil
}

// SaveRole carries out "CREATE USER", "CREATE ROLE" or "ALTER ROLE", and joins the groups.
func (s Server) SaveRole(command string, r Role) system.Action {
	statement := command + " " + identifier(r.Name)
	for _, a := range r.attributes() {
		switch {
		case a.want == nil:
		case *a.want:
			statement += " " + a.keyword
		default:
			statement += " NO" + a.keyword
		}
	}
	if r.Connections != nil {
		statement += " CONNECTION LIMIT " + strconv.Itoa(*r.Connections)
	}
	if r.Password != "" {
		hash, err := r.Encrypted.hash(r.Name, r.Password)
		if err != nil {
			return system.Refuse(err)
		}
		statement += " PASSWORD " + literal(hash)
	}
	statements := []string{statement + clause("VALID UNTIL", literal, r.ValidUntil)}
	for _, group := range r.groups() {
		statements = append(statements, "GRANT "+identifier(group)+" TO "+identifier(r.Name))
	}
	return s.atomically(statements...)
}

// Changing returns r without what is already so: only a superuser may even repeat some attributes.
func (r Role) Changing(unmet *value.Dict) Role {
	for argument, field := range map[string]**bool{"superuser": &r.Superuser, "replication": &r.Replication, "createdb": &r.CreateDB} {
		if !unmet.Has(argument) {
			*field = nil
		}
	}
	if !unmet.Has("password") {
		r.Password = ""
	}
	r.Groups = value.Strings(unmet.Get("groups"))
	return r
}
