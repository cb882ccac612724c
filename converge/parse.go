package converge

import (
	"slices"
	"strings"

	"pinch/internal/value"
)

// parseBlock checks the shape of what stands under one ID, and returns nil if
// there is no state. An extension need not name a function.
func (p *problems) parseBlock(ref Ref, key, body value.Value, parent *place, extension bool) *block {
	b := &block{id: value.Str(key), sls: ref.SLS, env: ref.Env}
	b.at = parent.child(b.id)
	if _, isText := key.(value.String); !isText {
		p.add(b.at.errorf("the ID %s is read as %s, not as text", b.id, key.TypeName()).WithHint("put quotes round it"))
		return nil
	}
	if strings.HasPrefix(b.id, "__") {
		return nil
	}
	if name, ok := body.(value.String); ok && strings.Contains(string(name), ".") && !extension {
		b.bare, body = true, value.NewDict().Put(name, value.NewList())
	}
	modules, ok := body.(*value.Dict)
	if !ok {
		p.add(b.at.errorf("ID '%s' needs 'module.function:' under it, not %s", b.id, body.TypeName()).WithHint(shapeHint(body)))
		return nil
	}
	// Salt lists "file:" before "file.managed:", and numbers them in that order.
	for _, dotted := range []bool{false, true} {
		for key, items := range modules.All() {
			if name := value.Str(key); strings.Contains(name, ".") == dotted && !strings.HasPrefix(name, "__") {
				p.parseDeclaration(b, name, items, extension)
			}
		}
	}
	if sls := modules.Text("__sls__"); sls != "" {
		b.sls = sls
	}
	if env := modules.Text("__env__"); env != "" {
		b.env = env
	}
	return b
}

func shapeHint(body value.Value) string {
	if _, isList := body.(*value.List); isList {
		return "the line that names the function takes no dash"
	}
	return "check the indentation of the next line"
}

func (p *problems) parseDeclaration(b *block, name string, body value.Value, extension bool) {
	module, function, dotted := strings.Cut(name, ".")
	d := &declaration{module: module, at: b.at.child(name)}
	list, ok := body.(*value.List)
	switch {
	case value.IsNone(body):
		p.add(d.at.errorf("'%s:' in ID '%s' has a colon but no arguments", name, b.id).
			WithHint("leave out the colon, or write '" + name + ": []'"))
		return
	case !ok:
		hint := "start each argument with '- '"
		if _, isNix := d.at.locator.(keySorter); isNix {
			hint = `write ID."module.function" = [ { name = value; } ];`
		}
		p.add(d.at.errorf("the arguments of %s in ID '%s' must be a list, not %s", name, b.id, body.TypeName()).WithHint(hint))
		return
	case b.declaration(module) != nil:
		p.add(d.at.errorf("ID '%s' has more than one %s state", b.id, module).WithHint("give each an ID of its own, and set 'name'"))
		return
	}
	d.items = make([]item, 0, len(list.Items)+2)
	for i, entry := range list.Items {
		switch at := d.at.item(i); entry := entry.(type) {
		case *value.Dict:
			if _, sorted := at.locator.(keySorter); !sorted {
				p.addArguments(b, d, entry, at)
				continue
			}
			for key, argument := range entry.All() {
				p.addArguments(b, d, value.NewDict().Put(key, argument), at)
			}
		case value.String, value.NoneType:
			d.items = append(d.items, item{other: entry, at: at})
		default:
			d.items = append(d.items, item{other: entry, at: at})
			p.warn(at.errorf("this %s in ID '%s' is no 'argument: value', so it is ignored", entry.TypeName(), b.id))
		}
	}
	if dotted {
		function, _, _ = strings.Cut(function, ".")
		d.items = append(d.items, item{other: value.String(function), at: d.at})
	}
	p.checkFunction(b, d, function, extension)
	b.declarations = append(b.declarations, d)
}

// keySorter marks the documents of a language whose sets have no order, such as
// Nix. Requisites and extend know an item by its first key, which the author of
// such a set cannot choose, so there each key becomes an item of its own.
type keySorter interface{ SortsKeys() }

func (p *problems) addArguments(b *block, d *declaration, arguments *value.Dict, at place) {
	d.items = append(d.items, item{arguments: arguments, at: at})
	p.checkArguments(b, &d.items[len(d.items)-1])
}

func (p *problems) checkFunction(b *block, d *declaration, function string, extension bool) {
	found := function != ""
	for _, i := range d.items {
		switch {
		case i.function() == "" || i.at == d.at:
		case found || strings.Contains(strings.TrimSpace(i.function()), " "):
			hint := "an argument needs a value, as in '- " + i.function() + ": True'"
			if strings.ContainsAny(i.function(), ":= ") {
				hint = "an argument is written 'name: value', with a colon and then a plain space"
			}
			p.add(i.at.errorf("stray item '%s' in ID '%s'", i.function(), b.id).WithHint(hint))
		default:
			found = true
		}
	}
	if !found && !extension {
		p.add(d.at.errorf("ID '%s' names the module '%s' but no function", b.id, d.module).WithHint("write '" + d.module + ".FUNCTION:'"))
	}
}

func (p *problems) checkArguments(b *block, i *item) {
	key := i.key()
	if key != "names" && !isRequisite(key) {
		return
	}
	list, isList := i.arguments.Get(key).(*value.List)
	at := func() place { return new(i.at).child(key) }
	switch {
	case !isList:
		p.add(at().errorf("'%s' in ID '%s' needs a list", key, b.id).WithHint("start each entry with '- ', indented under '" + key + ":'"))
	case key == "names":
	case i.arguments.Len() > 1:
		p.add(at().errorf("'%s' in ID '%s' shares its list item with another argument", key, b.id).WithHint("start each argument with '- '"))
	default:
		for n, entry := range list.Items {
			if _, err := parseReference(entry); err != nil {
				p.add(new(at()).item(n).errorf("%s in ID '%s': %w", key, b.id, err))
			}
		}
	}
}

// requisiteKinds are the requisites that order states, in the order in which
// Salt reads them.
func requisiteKinds() []string {
	return []string{
		"require", "require_any", "watch", "watch_any", "prereq",
		"onfail", "onfail_any", "onfail_all", "onchanges", "onchanges_any",
	}
}

func isRequisite(key string) bool { return key == "listen" || slices.Contains(requisiteKinds(), key) }
