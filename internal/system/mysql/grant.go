package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Grant holds the arguments that describe privileges.
type Grant struct {
	Privileges  string `arg:"grant" doc:"The privileges, with commas."`
	On          string `arg:"database" doc:"'database.table', where either may be a star."`
	Grantee     string `arg:"user" doc:"The user."`
	From        string `arg:"host='localhost'" doc:"The host of the user's account."`
	GrantOption bool   `arg:"grant_option=False" doc:"The user may pass them on."`
	Escape      bool   `arg:"escape=True" doc:"Take '_' in the database's name as it is. '%' is always a wildcard."`
}

const (
	allPrivileges = "ALL PRIVILEGES"
	grantOption   = "GRANT OPTION"
	usage         = "USAGE"
)

// Account returns whose grant it is.
func (g Grant) Account() Account { return Account{g.Grantee, g.From} }

// target spells the database and the table as SHOW GRANTS does.
func (g Grant) target() string {
	dot := strings.LastIndex(g.On, ".")
	parts := []string{g.On[:max(dot, 0)], g.On[dot+1:]}
	if g.Escape && parts[1] == "*" {
		parts[0] = strings.ReplaceAll(parts[0], "_", `\_`)
	}
	for i, part := range parts {
		if !g.Escape {
			part = strings.Trim(part, "`")
		}
		if part != "*" {
			parts[i] = identifier(part)
		}
	}
	return strings.Join(parts, ".")
}

// spellings returns the grant, and its twin with a bare "_", as one writes it by hand.
func (g Grant) spellings() []Grant {
	bare := g
	if bare.Escape = false; bare.target() == g.target() {
		return []Grant{g}
	}
	return []Grant{g, bare}
}

// privileges splits a list, with one item for each column. They go into SQL unquoted, so only words are accepted.
func privileges(list string) (each []string, err error) {
	item := regexp.MustCompile("^\\s*([A-Z][A-Z_0-9 ]*?)\\s*(?:\\(([\\w`, ]+)\\))?\\s*(?:,|$)")
	for rest := strings.ToUpper(list); rest != "" || each == nil; {
		found := item.FindStringSubmatch(rest)
		if found == nil {
			return nil, fmt.Errorf("'%s' is not a list of privileges", list)
		}
		rest = rest[len(found[0]):]
		if found[2] == "" {
			each = append(each, cmp.Or(map[string]string{"ALL": allPrivileges}[found[1]], found[1]))
		}
		for _, column := range strings.FieldsFunc(found[2], func(r rune) bool { return strings.ContainsRune("`, ", r) }) {
			each = append(each, found[1]+" ("+identifier(column)+")")
		}
	}
	return each, nil
}

// Grants gives the GRANT statements of an account, and nil if there is no such account.
func (s Server) Grants(h *system.Host, a Account) ([]string, error) {
	grants, err := s.column(h, "SHOW GRANTS FOR "+a.quoted())
	if hasCode(err, noSuchGrant) {
		return nil, nil
	}
	return grants, err
}

// held gives the privileges that the account has on the very target of a grant. If it exists, USAGE is one.
func (s Server) held(h *system.Host, g Grant) (held []string, err error) {
	if !strings.Contains(g.On, ".") {
		return nil, call.BadArgument("database", "'%s' names no table; write '%[1]s.*' for all", g.On)
	}
	grants, err := s.Grants(h, g.Account())
	if grants != nil {
		held = []string{usage}
	}
	for _, statement := range grants {
		if list, rest, found := strings.Cut(strings.TrimPrefix(statement, "GRANT "), " ON "+g.target()+" TO "); found {
			each, failure := privileges(list)
			held, err = append(held, each...), errors.Join(err, failure)
			if strings.Contains(rest, " WITH "+grantOption) {
				held = append(held, grantOption)
			}
		}
	}
	return held, err
}

// Holds reports whether the account has all of the grant, and whether it has any of it.
func (s Server) Holds(h *system.Host, g Grant) (all, some bool, err error) {
	for _, spelled := range g.spellings() {
		whole, part, err := s.holdsAsSpelled(h, spelled)
		if err != nil {
			return false, false, err
		}
		all, some = all || whole, some || part
	}
	return all, some, nil
}

func (s Server) holdsAsSpelled(h *system.Host, g Grant) (all, some bool, err error) {
	wanted, err := privileges(g.Privileges)
	if err != nil {
		return false, false, err
	}
	held, err := s.held(h, g)
	has := func(privilege string) bool { return slices.Contains(held, privilege) }
	// MySQL 8 spells out all global privileges.
	everything := has(allPrivileges) || has("SUPER") && has("CREATE ROLE") && has("SHUTDOWN") && has("CREATE TABLESPACE")
	renamed := map[string]string{"REPLICATION CLIENT": "BINLOG MONITOR", "REPLICATION REPLICA": "REPLICATION SLAVE", "REPLICA MONITOR": "SLAVE MONITOR"}
	all = !g.GrantOption || has(grantOption)
	for _, privilege := range wanted {
		found := has(privilege) || has(renamed[privilege]) || everything && privilege != grantOption
		all, some = all && found, some || found && privilege != usage
	}
	if slices.Contains(wanted, allPrivileges) {
		some = slices.ContainsFunc(held, func(privilege string) bool { return privilege != usage && privilege != grantOption })
	}
	return all, some, err
}

// Give adds a grant. With replace, it first takes away what the account has on that target.
func (s Server) Give(g Grant, replace bool, tls value.Value) system.Action {
	return func(w system.Writer) error {
		wanted, err := privileges(g.Privileges)
		if err != nil {
			return err
		}
		statements := []string{"GRANT " + strings.Join(wanted, ", ") + " ON " + g.target() + " TO " + g.Account().quoted()}
		if g.GrantOption {
			statements[0] += " WITH " + grantOption
		}
		if replace {
			held, err := s.held(w.Host(), g)
			if err != nil {
				return err
			}
			for _, privilege := range held {
				statements = slices.Insert(statements, 0, program.When(privilege != usage, g.revocation(privilege))...)
			}
		}
		required, err := tlsRequirement(tls)
		if err != nil {
			return err
		}
		if required != "" {
			statements = slices.Insert(statements, 0, "ALTER USER "+g.Account().quoted()+" REQUIRE "+required)
		}
		// MariaDB makes the account, with no password, unless it is told not to.
		return s.execute("/*M! SET SESSION sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_CREATE_USER') */", strings.Join(statements, ";\n"))(w)
	}
}

func tlsRequirement(tls value.Value) (string, error) {
	var options []*value.Dict
	if err := call.Unpack(&options, tls); err != nil && value.Truth(tls) {
		return "", call.BadArgument("ssl_option", "ssl_option: %v", err)
	}
	var kind string
	var details []string
	for _, option := range options {
		for key, v := range option.All() {
			switch word := strings.ToUpper(value.Str(key)); word {
			case "SSL", "X509":
				if value.Truth(v) {
					kind = max(kind, word)
				}
			case "SUBJECT", "ISSUER", "CIPHER":
				details = append(details, word+" "+literal(value.Str(v)))
			default:
				return "", fmt.Errorf("ssl_option has no '%s'", word)
			}
		}
	}
	return cmp.Or(strings.Join(details, " AND "), kind), nil
}

func (g Grant) revocation(list string) string {
	return "REVOKE " + list + " ON " + g.target() + " FROM " + g.Account().quoted()
}

// Revoke takes a grant away, in each spelling that is held. If none is, the server gets to complain.
func (s Server) Revoke(g Grant) system.Action {
	unwanted, err := privileges(g.Privileges)
	if err != nil {
		return system.Refuse(err)
	}
	return func(w system.Writer) error {
		var held []Grant
		for _, spelled := range g.spellings() {
			if _, some, err := s.holdsAsSpelled(w.Host(), spelled); err != nil {
				return err
			} else if some {
				held = append(held, spelled)
			}
		}
		if held == nil {
			held = []Grant{g}
		}
		var statements []string
		for _, spelled := range held {
			statements = append(statements, program.When(g.GrantOption, spelled.revocation(grantOption))...)
			statements = append(statements, spelled.revocation(strings.Join(unwanted, ", ")))
		}
		return s.execute(statements...)(w)
	}
}
