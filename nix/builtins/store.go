package builtins

import (
	"io/fs"
	"path"
	"slices"

	"pinch/nix/eval"
	"pinch/nix/store"
)

func (l *library) defineStore() {
	l.binary("toFile", l.toFile)
	l.unary("storePath", l.storePath)
	l.unary("path", l.path)
	l.binary("filterSource", func(filter, source value) value {
		return l.path(l.Record(eval.Fields{"filter": filter, "path": source}))
	})
	l.unary("placeholder", func(output value) value {
		return eval.NewString("/" + store.SHA256("nix-output:"+l.Text(output)).Base32())
	})
}

func pathString(path, holder string) value {
	return &eval.String{Text: path, Context: eval.NewContext(eval.Need{Path: holder})}
}

func (l *library) toFile(fileName, content value) value {
	name, text := l.Text(fileName), l.String(content)
	var references []string
	for _, need := range text.Context.Needs() {
		if need.AllOutputs || need.Output != "" {
			panic(l.Errorf("files made by builtins.toFile may not refer to derivations, but '%s' refers to '%s'", name, need.Path))
		}
		references = append(references, need.Path)
	}
	added := l.AddText(name, text.Text, references)
	l.references[added] = references
	return pathString(added, added)
}

func (l *library) storePath(v value) value {
	file := string(l.Path(v))
	holder := store.Holder(file)
	if holder == "" {
		panic(l.Errorf("the path '%s' is not in the Nix store", file))
	}
	if _, ours := l.references[holder]; !ours {
		if err := l.Store.Ensure(holder); err != nil {
			panic(l.Errorf("cannot use '%s': %w", holder, err))
		}
	}
	return pathString(file, holder)
}

func (l *library) path(options value) value {
	settings := l.Attrs(options)
	for _, attr := range settings.Items {
		if name := l.Name(attr.Name).Text; !slices.Contains([]string{"path", "name", "filter", "recursive", "sha256"}, name) {
			panic(l.Errorf("builtins.path has no argument '%s'", name))
		}
	}
	source := l.Path(l.Require(settings, l.Intern("path")))
	name, method := path.Base(string(source)), store.Recursive
	if given := settings.Get(eval.SymName); given != nil && l.Text(given) != "" {
		name = l.Text(given)
	}
	if recursive := l.field(settings, "recursive"); recursive != nil && !l.Bool(recursive) {
		method = store.Flat
	}
	added := l.AddPath(source, name, method, l.sourceFilter(l.field(settings, "filter")))
	if expected := l.field(settings, "sha256"); expected != nil {
		if store.ContentPath(name, method, l.expectedHash(l.Text(expected), "sha256"), nil) != added.Text {
			panic(l.Errorf("'%s' does not have the hash '%s'", source, l.Text(expected)))
		}
	}
	return added
}

func (l *library) sourceFilter(filter value) func(string, fs.FileMode) bool {
	if filter == nil {
		return nil
	}
	filter = l.Function(filter)
	answers := map[string]bool{} // The store may walk the files again.
	return func(file string, kind fs.FileMode) bool {
		if _, asked := answers[file]; !asked {
			answers[file] = l.Bool(l.Call(filter, eval.NewString(file), fileType(kind)))
		}
		return answers[file]
	}
}

// expectedHash takes "" for all zeroes, which people write to be told the real hash.
func (l *library) expectedHash(text, algorithm string) store.Hash {
	if text == "" {
		hash, err := store.ZeroHash(algorithm)
		l.Check(err)
		return hash
	}
	hash, err := store.ParseHash(text, algorithm)
	l.Check(err)
	return hash
}
