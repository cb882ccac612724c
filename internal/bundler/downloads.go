package bundler

import (
	"io"
	"slices"
	"strings"

	"pinch/fileserver/bundle"
	"pinch/fileserver/web"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/value"
)

// Downloads holds what opens each download, by its name in the bundle.
type Downloads map[string]func() (io.ReadCloser, error)

// Add downloads every http(s) source that a high state names.
func (d Downloads) Add(c *minion.Context, high *value.Dict) error {
	for id, body := range high.All() {
		if id == value.Value(value.String("__extend__")) {
			for _, extension := range value.Items(body) {
				more, _ := extension.(*value.Dict)
				if err := d.Add(c, more); err != nil {
					return err
				}
			}
			continue
		}
		declarations, _ := body.(*value.Dict)
		for module, items := range declarations.All() {
			if err := d.addState(c, value.Str(module), value.NewDict().Set("name", id), items); err != nil {
				return err
			}
		}
	}
	return nil
}

// addState reads a list of a function's name and one-key dictionaries, over some arguments.
func (d Downloads) addState(c *minion.Context, function string, args *value.Dict, items value.Value) error {
	for _, item := range value.Items(items) {
		if more, ok := item.(*value.Dict); ok {
			args.Update(more)
		} else {
			function += "." + value.Str(item)
		}
	}
	for _, entry := range value.Items(args.Delete("names")) {
		var own value.Value
		if pair, ok := entry.(*value.Dict); ok {
			entry, own, _ = pair.Only()
		}
		if err := d.addState(c, function, args.Clone().Set("name", entry), own); err != nil {
			return err
		}
	}
	holders := []string{"source", "sources", "source_hash", "source_hashes", "signature", "source_hash_sig", "key_url", "debconf"}
	if !args.Has("source") && slices.Contains([]string{"file.cached", "cmd.script", "cmd.wait_script", "cron.file"}, function) {
		holders = append(holders, "name")
	}
	for _, holder := range holders {
		if err := d.addArgument(c, holder, args); err != nil {
			return err
		}
	}
	return nil
}

func (d Downloads) addArgument(c *minion.Context, name string, args *value.Dict) error {
	spec := source.Spec{Insecure: args.Get("verify_ssl") == value.Value(value.False)}
	_, hasAlternatives := args.Get(name).(*value.List)
	hasAlternatives = hasAlternatives && name == "source"
	if name == "source" && !hasAlternatives && !value.Truth(args.Get("skip_verify")) && isDigest(args.Text("source_hash")) {
		spec.Hash = args.Text("source_hash")
	}
	for _, spec.URL = range urlsIn(args.Get(name)) {
		if d[bundle.DownloadName(spec.URL)] != nil {
			continue
		}
		file, err := source.Get(c, spec)
		switch {
		case err == nil:
			c.Log.Infof("Packing %s", web.Redact(spec.URL))
			d[bundle.DownloadName(spec.URL)] = file.Content.Open
		case hasAlternatives:
			c.Log.Warnf("Leaving out one of a list of sources: %v", err)
		default:
			return err
		}
	}
	return nil
}

// isDigest is false of the path of a file of hashes, which may exist only on the other host.
func isDigest(hash string) bool { return !strings.Contains(hash, "/") }

func urlsIn(v value.Value) (urls []string) {
	switch v := v.(type) {
	case value.String:
		if web.IsURL(string(v)) {
			return []string{string(v)}
		}
	case *value.Dict:
		for key, inner := range v.All() {
			urls = slices.Concat(urls, urlsIn(key), urlsIn(inner))
		}
	case *value.List:
		for _, inner := range v.Items {
			urls = append(urls, urlsIn(inner)...)
		}
	}
	return urls
}
