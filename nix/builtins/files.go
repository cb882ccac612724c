package builtins

import (
	"io/fs"
	"path/filepath"
	"strings"

	"pinch/nix/eval"
	"pinch/nix/store"
)

func (l *library) defineFiles() {
	l.unary("import", func(file value) value { return l.Import(l.Path(file)) })
	l.binary("scopedImport", func(variables, file value) value { return l.ImportWith(l.Attrs(variables), l.Path(file)) })
	l.unary("readFile", l.readFile)
	l.unary("readDir", l.readDir)
	l.unary("readFileType", l.readFileType)
	l.unary("pathExists", l.pathExists)
	l.unary("toPath", l.toPath)
	l.binary("findFile", l.findFile)
	for _, name := range []string{"fetchurl", "fetchTarball", "fetchGit", "fetchMercurial"} {
		l.unary(name, func(value) value {
			panic(l.Errorf("pinch does not implement builtins.%s: an evaluation never uses the network", name).
				WithHint("put the files on the fileserver, or on disk and in NIX_PATH"))
		})
	}
}

func (l *library) readFile(v value) value {
	file := l.Path(v)
	content := l.ReadFile(file)
	if strings.Contains(content, "\x00") {
		panic(l.Errorf("the file '%s' has a null byte, which a Nix string cannot hold", file))
	}
	var needs []eval.Need
	for _, reference := range l.references[string(file)] {
		needs = append(needs, eval.Need{Path: reference})
	}
	return &eval.String{Text: content, Context: eval.NewContext(needs...)}
}

func fileType(mode fs.FileMode) value {
	switch mode.Type() {
	case 0:
		return eval.NewString("regular")
	case fs.ModeDir:
		return eval.NewString("directory")
	case fs.ModeSymlink:
		return eval.NewString("symlink")
	}
	return eval.NewString("unknown")
}

func (l *library) readDir(v value) value {
	folder := l.Path(v)
	entries, err := l.Files.ReadDir(string(folder))
	l.CheckFile(folder, err)
	fields := eval.Fields{}
	for _, entry := range entries {
		fields[entry.Name] = fileType(entry.Type)
	}
	return l.Record(fields)
}

func (l *library) readFileType(v value) value {
	file := l.Path(v)
	mode, err := l.Lstat(file)
	l.CheckFile(file, err)
	return fileType(mode)
}

func (l *library) exists(file eval.Path) bool {
	_, err := l.Lstat(file)
	if !eval.IsAbsent(err) {
		l.CheckFile(file, err)
	}
	return err == nil || file == store.Dir
}

func (l *library) pathExists(v value) value {
	file := l.Path(v)
	if s, ok := l.Force(v).(*eval.String); ok && (strings.HasSuffix(s.Text, "/") || strings.HasSuffix(s.Text, "/.")) {
		mode, err := l.Files.Stat(string(file))
		return eval.Bool(err == nil && mode.IsDir())
	}
	return eval.Bool(l.exists(file))
}

func (l *library) toPath(v value) value {
	return &eval.String{Text: string(l.Path(v)), Context: l.Coerce(v, eval.KeepPaths).Context}
}

func (l *library) searchPath(entries []string) value {
	var items []value
	for _, entry := range entries {
		prefix, folder, named := strings.Cut(entry, "=")
		if !named {
			prefix, folder = "", entry
		}
		items = append(items, l.Record(eval.Fields{"prefix": eval.NewString(prefix), "path": eval.NewString(folder)}))
	}
	return eval.NewList(items...)
}

func (l *library) findFile(searchPath, wanted value) value {
	name := l.Text(wanted)
	for _, item := range l.List(searchPath) {
		entry, rest, matches := l.Attrs(item), name, true
		if prefix := l.field(entry, "prefix"); prefix != nil && l.Text(prefix) != "" {
			rest, matches = strings.CutPrefix(name+"/", l.Text(prefix)+"/")
		}
		folder := l.Coerce(l.Require(entry, l.Intern("path")), eval.KeepPaths).Text
		if found, err := filepath.Abs(folder + "/" + rest); matches && err == nil && l.exists(eval.Path(found)) {
			return eval.Path(found)
		}
	}
	if name == "nix/fetchurl.nix" {
		l.Provide(fetchurlPath, fetchurlSource)
		return fetchurlPath
	}
	l.Throw(l.Errorf("file '%s' was not found in the Nix search path", name).WithHint("add its folder to NIX_PATH"))
	return nil
}

const fetchurlPath eval.Path = "/__corepkgs__/fetchurl.nix"

// fetchurlSource describes the download that Nix's built-in builder does. nixpkgs starts from it.
const fetchurlSource = `
given@{ url, name ? baseNameOf (toString url), unpack ? false, executable ? false, hash ? "", ... }:
let
  algorithm = builtins.head (builtins.filter (a: given.${a} or "" != "") [ "sha512" "sha1" "md5" ] ++ [ "sha256" ]);
in
derivation {
  inherit url name unpack executable;
  urls = [ url ];
  system = "builtin";
  builder = "builtin:fetchurl";
  preferLocalBuild = true;
  impureEnvVars = map (scheme: scheme + "_proxy") [ "http" "https" "ftp" "all" "no" ];
  outputHashMode = if unpack || executable then "recursive" else "flat";
  outputHashAlgo = given.outputHashAlgo or (if hash == "" then algorithm else "");
  outputHash = given.outputHash or (if hash == "" then given.${algorithm} or "" else hash);
}`
