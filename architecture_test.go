package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. Each takes in the folders
// below it, unless a longer name says otherwise.
var layers = [][]string{
	{"internal/value", "internal/diag", "internal/version", "internal/glob", "internal/cores", "internal/heap", "internal/limit", "internal/slab", "internal/unxz"},
	{
		"internal/call", "internal/nested", "internal/words", "internal/pyre", "internal/pyrandom", "internal/ipmath", "internal/target",
		"internal/textedit", "internal/capable", "internal/reference", "internal/mask",
		"nix", "render/jinja", "render/yaml", "render/json", "render/pprint", "render/jmespath",
	},
	{"fileserver", "render", "internal/system", "internal/config", "internal/grains", "internal/output", "internal/sshclient", "internal/trust", "internal/binaries"},
	{"internal"}, // the context of a call, and what states and functions share
	{"converge", "internal/watch", "internal/extension", "internal/modules"},
	{"states"},
	{"internal/cli", "internal/scenario", "."},
}

func layerOf(dir string) int {
	for ; ; dir = path.Dir(dir) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, dir) }); i >= 0 {
			return i
		}
	}
}

func eachSource(t *testing.T, visit func(name string, file *ast.File)) {
	must(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			var file *ast.File
			if file, err = parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution); err == nil {
				visit(name, file)
			}
		}
		return err
	}))
}

func TestImportsRunOneWay(t *testing.T) {
	eachSource(t, func(name string, file *ast.File) {
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "pinch/")
			if ours && layerOf(imported) > layerOf(path.Dir(name)) {
				t.Errorf("%s imports %s, which is in a higher layer", name, imported)
			}
			if strings.HasPrefix(name, "states/") && (imported == "os/exec" || strings.HasPrefix(imported, "internal/modules/")) {
				t.Errorf("%s imports %s; a state uses internal/system", name, imported)
			}
		}
	})
}

func TestStatesCannotTellADryRunOrBypassIt(t *testing.T) {
	forbidden := strings.Fields(`system.Write os.WriteFile os.Create os.OpenFile os.Remove os.RemoveAll os.Rename os.Mkdir os.MkdirAll
		os.Chmod os.Chown os.Symlink os.Link os.Truncate`)
	eachSource(t, func(name string, file *ast.File) {
		ast.Inspect(file, func(node ast.Node) bool {
			if expression, ok := node.(ast.Expr); ok && strings.HasPrefix(name, "states/") {
				text := types.ExprString(expression)
				if slices.Contains(forbidden, text) || strings.HasSuffix(text, "Host.Forecast") || strings.HasSuffix(text, `Opts.Get("test")`) {
					t.Errorf("%s uses %s", name, text)
				}
			}
			return true
		})
	})
}

func TestNothingRunsAtStartUp(t *testing.T) {
	eachSource(t, func(name string, file *ast.File) {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil && function.Name.Name == "init" {
				t.Errorf("%s has an init function", name)
			}
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.VAR {
				for _, spec := range group.Specs {
					if variable := spec.(*ast.ValueSpec); !isConstantInEffect(variable) {
						t.Errorf("%s has the package-level variable %s", name, variable.Names[0])
					}
				}
			}
		}
	})
}

// isConstantInEffect accepts embedded files, sentinel errors, pools, and values that are computed once, on first use.
func isConstantInEffect(variable *ast.ValueSpec) bool {
	if variable.Type != nil && types.ExprString(variable.Type) == "embed.FS" {
		return true
	}
	return variable.Names[0].Name == "_" || len(variable.Values) == 1 && slices.ContainsFunc([]string{"errors.New(", "sync.Once", "sync.Pool"}, func(prefix string) bool {
		return strings.HasPrefix(types.ExprString(variable.Values[0]), prefix)
	})
}
