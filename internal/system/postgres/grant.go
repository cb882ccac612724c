package postgres

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/value"
)

// Grant holds the arguments that describe privileges.
type Grant struct {
	Role        string   `arg:"name" doc:"The role."`
	Object      string   `arg:"object_name" doc:"The object, a function as f or f(integer), or ALL for every table, sequence or function of the schema."`
	Kind        string   `arg:"object_type" doc:"table, sequence, function, schema, database, tablespace, language or group."`
	Privileges  []string `arg:"privileges=None" doc:"Such as SELECT, or ALL. A group takes none."`
	GrantOption bool     `arg:"grant_option=None" doc:"The role may pass them on."`
	Schema      string   `arg:"prepend='public'" doc:"The schema of a table, sequence or function."`
}

// A securable is a kind of object: where the catalog lists it, and what can be granted on it.
type securable struct {
	catalog, prefix, letter, filter, privileges string
}

func (g Grant) securable() (securable, error) {
	kind, known := map[string]securable{
		"table":      {"pg_class", "rel", "r", "relkind IN ('r', 'p', 'v', 'm', 'f')", "SELECT INSERT UPDATE DELETE TRUNCATE REFERENCES TRIGGER"},
		"sequence":   {"pg_class", "rel", "s", "relkind = 'S'", "USAGE SELECT UPDATE"},
		"function":   {"pg_proc", "pro", "f", "prokind <> 'p'", "EXECUTE"},
		"schema":     {"pg_namespace", "nsp", "n", "", "USAGE CREATE"},
		"database":   {"pg_database", "dat", "d", "", "CREATE CONNECT TEMPORARY"},
		"tablespace": {"pg_tablespace", "spc", "t", "", "CREATE"},
		"language":   {"pg_language", "lan", "l", "", "USAGE"},
	}[strings.ToLower(g.Kind)]
	if !known {
		return kind, fmt.Errorf("'%s' is no object_type", g.Kind)
	}
	return kind, nil
}

func (k securable) inSchema() bool { return k.filter != "" }

// where is the condition that picks the objects of a grant from the catalog.
func (k securable) where(g Grant) string {
	named := k.prefix + "name = " + literal(g.Object)
	switch {
	case !k.inSchema():
		return named
	case strings.EqualFold(g.Object, "ALL"):
		named = "true"
	case g.signature() != "":
		return "pg_proc.oid = to_regprocedure(" + literal(g.signature()) + ")"
	}
	return named + " AND " + k.filter + " AND " + k.prefix + "namespace = (SELECT oid FROM pg_namespace WHERE nspname = " + literal(g.Schema) + ")"
}

// signature spells a function that is named with its argument types, and is else "".
// Those go into SQL unquoted, so only words are accepted.
func (g Grant) signature() string {
	found := regexp.MustCompile(`^([^(]+?) *(\([\w ,.\[\]]*\))$`).FindStringSubmatch(g.Object)
	if found == nil || !strings.EqualFold(g.Kind, "function") {
		return ""
	}
	return identifier(g.Schema) + "." + identifier(found[1]) + found[2]
}

// IsGroup reports whether the grant is a membership.
func (g Grant) IsGroup() bool { return strings.EqualFold(g.Kind, "group") }

// privileges returns the keywords, which go into SQL unquoted and so must be known.
func (g Grant) privileges(kind securable) ([]string, error) {
	all, named := strings.Fields(kind.privileges), strings.Fields(strings.ToUpper(strings.ReplaceAll(strings.Join(g.Privileges, ","), ",", " ")))
	if slices.Contains(named, "ALL") {
		return all, nil
	}
	if i := slices.Index(named, "TEMP"); i >= 0 {
		named[i] = "TEMPORARY"
	}
	if len(named) == 0 || slices.ContainsFunc(named, func(p string) bool { return !slices.Contains(all, p) }) {
		return nil, fmt.Errorf("the privileges of a %s are ALL, or some of %s", g.Kind, strings.Join(all, ", "))
	}
	return named, nil
}

// Held reports whether the role has all of the grant, and whether it has any of it.
func (s Server) Held(h *system.Host, g Grant) (all, some bool, err error) {
	role := "(SELECT oid FROM pg_roles WHERE rolname = " + literal(g.Role) + ")"
	if strings.EqualFold(g.Role, "public") {
		role = "0"
	}
	query := fmt.Sprintf(`SELECT EXISTS (SELECT FROM pg_auth_members WHERE member = %s AND pg_get_userbyid(roleid) = %s
		AND (admin_option OR NOT %t)) AS held`, role, literal(g.Object), g.GrantOption)
	everything := false
	if !g.IsGroup() {
		kind, err := g.securable()
		if err != nil {
			return false, false, err
		}
		privileges, err := g.privileges(kind)
		if err != nil {
			return false, false, err
		}
		everything = kind.inSchema() && strings.EqualFold(g.Object, "ALL")
		query = fmt.Sprintf(`SELECT EXISTS (SELECT FROM aclexplode(coalesce(%sacl, acldefault('%s', %s))) WHERE grantee = %s
			AND privilege_type = wanted AND (is_grantable OR NOT %t)) AS held FROM %s, unnest('{%s}'::text[]) wanted WHERE %s`,
			kind.prefix, kind.letter, strings.Replace(kind.prefix+"owner", "datowner", "datdba", 1), role, g.GrantOption,
			kind.catalog, strings.Join(privileges, ","), kind.where(g))
	}
	rows, err := s.Rows(h, query)
	all = len(rows) > 0 || everything
	for _, row := range rows {
		held := row.Text("held") == "t"
		all, some = all && held, some || held
	}
	return all && err == nil, some, err
}

// Holders gives the privileges of each role on the object, or the members of a group, and whether they may pass that on.
func (s Server) Holders(h *system.Host, g Grant) (*value.Dict, error) {
	query := "SELECT pg_get_userbyid(member) AS role, admin_option AS passes FROM pg_auth_members WHERE pg_get_userbyid(roleid) = " + literal(g.Object) + " ORDER BY 1"
	if !g.IsGroup() {
		kind, err := g.securable()
		if err != nil {
			return nil, err
		}
		query = fmt.Sprintf(`SELECT CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END AS role, privilege_type, is_grantable AS passes
			FROM %s, aclexplode(%sacl) WHERE %s`, kind.catalog, kind.prefix, kind.where(g))
	}
	rows, err := s.Rows(h, query)
	holders := value.NewDict()
	for _, row := range rows {
		role, passes := row.Text("role"), value.Bool(row.Text("passes") == "t")
		if g.IsGroup() {
			holders.Set(role, passes)
		} else {
			holders.Set(role, holders.Dict(role).Clone().Set(row.Text("privilege_type"), passes))
		}
	}
	return holders, err
}

// Grant gives the privileges.
func (s Server) Grant(g Grant) system.Action {
	option := ""
	switch {
	case g.GrantOption && g.IsGroup():
		option = " WITH ADMIN OPTION"
	case g.GrantOption:
		option = " WITH GRANT OPTION"
	}
	return s.changeGrant("GRANT %s TO %s"+option, g)
}

// Revoke takes the privileges away.
func (s Server) Revoke(g Grant) system.Action { return s.changeGrant("REVOKE %s FROM %s", g) }

func (s Server) changeGrant(format string, g Grant) system.Action {
	what, role := identifier(g.Object), identifier(g.Role)
	if strings.EqualFold(g.Role, "public") {
		role = "PUBLIC"
	}
	if !g.IsGroup() {
		kind, err := g.securable()
		if err != nil {
			return system.Refuse(err)
		}
		privileges, err := g.privileges(kind)
		if err != nil {
			return system.Refuse(err)
		}
		switch {
		case !kind.inSchema():
			what = g.Kind + " " + what
		case strings.EqualFold(g.Object, "ALL"):
			what = "ALL " + g.Kind + "s IN SCHEMA " + identifier(g.Schema)
		default:
			what = g.Kind + " " + cmp.Or(g.signature(), identifier(g.Schema)+"."+what)
		}
		what = strings.Join(privileges, ", ") + " ON " + what
	}
	return s.execute(fmt.Sprintf(format, what, role))
}
