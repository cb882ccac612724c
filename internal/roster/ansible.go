package roster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/system/process"
	"pinch/internal/value"
	"pinch/internal/words"
	"pinch/render/json"
	"pinch/render/yaml"
)

// inventory is Ansible's list of hosts.
type inventory struct {
	// hosts and groups hold the variables of each.
	hosts, groups *value.Dict
	// hostIn and groupIn name the groups that hold each directly.
	hostIn, groupIn map[string][]string
}

func varsOf(all *value.Dict, name string) *value.Dict {
	if !all.Has(name) {
		all.Set(name, value.NewDict())
	}
	return all.Dict(name)
}

func (v *inventory) addHost(group, pattern string, vars *value.Dict) error {
	names, err := expandRanges(pattern)
	for _, name := range names {
		if address, port, found := strings.Cut(name, ":"); found && !strings.Contains(port, ":") {
			name = address
			varsOf(v.hosts, name).Set("ansible_port", value.String(port))
		}
		varsOf(v.hosts, name).Update(vars)
		v.hostIn[name] = append(v.hostIn[name], group)
	}
	return err
}

func readAnsible(c *minion.Context, path string) (entries []*Entry, err error) {
	source, err := readFile(path)
	if err != nil {
		return nil, err
	}
	v := &inventory{value.NewDict(), value.NewDict(), map[string][]string{}, map[string][]string{}}
	if err := v.read(c, path, source); err != nil {
		return nil, err
	}
	beside := value.NewDict()
	for name, own := range v.hosts.All() {
		entry := &Entry{ID: value.Str(name), place: nowhere}
		entry.Groups = v.groupsOf(entry.ID)
		vars := value.NewDict()
		var files []string
		for _, group := range entry.Groups {
			vars.Update(v.groups.Dict(group))
			files = append(files, filepath.Join(filepath.Dir(path), "group_vars", group))
		}
		for i, base := range append(files, filepath.Join(filepath.Dir(path), "host_vars", entry.ID)) {
			if i == len(files) {
				vars.Update(own.(*value.Dict))
			}
			if !beside.Has(base) {
				if err := readVars(c, base, varsOf(beside, base)); err != nil {
					return nil, err
				}
			}
			vars.Update(beside.Dict(base))
		}
		entry.fields = fieldsOf(vars)
		entries = append(entries, entry)
	}
	return entries, nil
}

func (v *inventory) read(c *minion.Context, path string, source *diag.Source) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&0o111 != 0 && strings.HasPrefix(source.Text, "#!") {
		return v.readScript(c, path)
	}
	loaded, err := yaml.Load(source, c.Log)
	groups, isYAML := loaded.(*value.Dict)
	if !isYAML && !slices.Contains([]string{".yml", ".yaml", ".json"}, filepath.Ext(path)) {
		return v.readINI(source)
	}
	for name, group := range groups.All() {
		err = cmp.Or(err, diag.At(source.At(0), v.addGroup(value.Str(name), group)))
	}
	return err
}

// addGroup reads a group of a YAML inventory or of a script, which lists names where YAML has dictionaries.
func (v *inventory) addGroup(name string, written value.Value) error {
	group, ok := written.(*value.Dict)
	if list, isList := written.(*value.List); isList {
		group = value.NewDict().Set("hosts", list)
	} else if !ok && !value.IsNone(written) {
		return fmt.Errorf("'%s' is no group of hosts; pinch runs no inventory plugins, but takes a script that calls ansible-inventory", name)
	}
	varsOf(v.groups, name).Update(group.Dict("vars"))
	for host, vars := range members(group.Get("hosts")).All() {
		own, _ := vars.(*value.Dict)
		if err := v.addHost(name, value.Str(host), own); err != nil {
			return err
		}
	}
	for child, inner := range members(group.Get("children")).All() {
		v.groupIn[value.Str(child)] = append(v.groupIn[value.Str(child)], name)
		if err := v.addGroup(value.Str(child), inner); err != nil {
			return err
		}
	}
	return nil
}

func members(written value.Value) *value.Dict {
	all, ok := written.(*value.Dict)
	if !ok {
		all = value.NewDict()
		for _, name := range value.Strings(written) {
			all.Set(name, value.None)
		}
	}
	return all
}

func (v *inventory) readScript(c *minion.Context, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	ask := func(arguments ...string) (*value.Dict, error) {
		text, err := process.Output(process.Query(c.Host, process.Command{Argv: append([]string{path}, arguments...)}))
		if err != nil {
			return nil, fmt.Errorf("the inventory script: %w", err)
		}
		loaded, err := json.Load(&diag.Source{Name: "the output of " + path, Text: text})
		dict, _ := loaded.(*value.Dict)
		return dict, err
	}
	groups, err := ask("--list")
	meta := groups.Dict("_meta")
	for name, group := range groups.All() {
		if value.Str(name) != "_meta" {
			err = cmp.Or(err, v.addGroup(value.Str(name), group))
		}
	}
	for name, own := range v.hosts.All() {
		vars := meta.Dict("hostvars").Dict(value.Str(name))
		if err == nil && !meta.Has("hostvars") {
			vars, err = ask("--host", value.Str(name))
		}
		own.(*value.Dict).Update(vars)
	}
	return err
}

// groupsOf returns all that hold a host, the outermost first, which is the order in which their variables apply.
func (v *inventory) groupsOf(host string) []string {
	groups := []string{"all"}
	for _, name := range v.above(v.hostIn[host]) {
		if name != "all" {
			groups = append(groups, name)
		}
	}
	slices.SortFunc(groups[1:], func(a, b string) int {
		return cmp.Or(len(v.above([]string{a, "all"}))-len(v.above([]string{b, "all"})), strings.Compare(a, b))
	})
	return groups
}

// above returns some groups, and all that hold them.
func (v *inventory) above(pending []string) (found []string) {
	for pending = slices.Clone(pending); len(pending) > 0; pending = pending[1:] {
		if !slices.Contains(found, pending[0]) {
			found, pending = append(found, pending[0]), append(pending, v.groupIn[pending[0]]...)
		}
	}
	return found
}

// readVars reads a name in group_vars or host_vars, which is a file or a folder of them.
func readVars(c *minion.Context, base string, into *value.Dict) error {
	paths := []string{base, base + ".yml", base + ".yaml", base + ".json"}
	if inner, err := os.ReadDir(base); err == nil {
		paths = nil
		for _, file := range slices.DeleteFunc(inner, func(file fs.DirEntry) bool { return file.IsDir() || file.Name()[0] == '.' }) {
			paths = append(paths, filepath.Join(base, file.Name()))
		}
	}
	for _, path := range paths {
		vars, _, err := config.ReadDict(path, c.Log)
		if _, unreadable := errors.AsType[*diag.Error](err); unreadable {
			c.Log.Warnf("Skipping %s, which is not plain YAML; is it in Ansible's vault?", path)
		} else if err != nil {
			return err
		} else {
			into.Update(vars)
		}
	}
	return nil
}

// fieldsOf turns Ansible's variables into a roster's fields. As in Salt, the rest become options.
func fieldsOf(vars *value.Dict) *value.Dict {
	names := map[string]string{
		"host": "host", "port": "port", "user": "user", "pass": "passwd", "password": "passwd", "private_key_file": "priv",
		"timeout": "timeout", "become_user": "sudo_user", "sudo_user": "sudo_user",
	}
	fields, others, options := value.NewDict(), value.NewDict(), value.NewList()
	for key, v := range vars.All() {
		name, isAnsibles := strings.CutPrefix(value.Str(key), "ansible_")
		switch name = strings.TrimPrefix(name, "ssh_"); {
		case !isAnsibles:
			others.Put(key, v)
		case names[name] != "":
			fields.Set(names[name], v)
		case name == "become" || name == "sudo":
			fields.Set("sudo", value.Bool(value.Truth(yaml.Resolve(value.Str(v)))))
		case name == "common_args" || name == "extra_args":
			options.Append(value.StringList(optionsIn(value.Str(v))...).Items...)
			fields.Set("ssh_options", options)
		}
	}
	return fields.Set("minion_opts", others)
}

// optionsIn turns arguments of ssh into options. One that it does not know is refused later, by its name.
func optionsIn(arguments string) (options []string) {
	all, err := words.Split(arguments)
	if err != nil {
		return []string{arguments}
	}
	for i := 0; i < len(all); i++ {
		flag := all[i][:min(2, len(all[i]))]
		name, known := map[string]string{"-o": "", "-J": "ProxyJump=", "-i": "IdentityFile=", "-p": "Port="}[flag]
		switch {
		case !known:
			options = append(options, all[i])
		case flag == all[i] && i+1 < len(all):
			i++
			options = append(options, name+all[i])
		default:
			options = append(options, name+all[i][2:])
		}
	}
	return options
}
