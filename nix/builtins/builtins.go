// Package builtins holds the functions and constants of Nix's "builtins".
package builtins

import (
	"runtime"
	"slices"
	"strings"
	"time"

	"pinch/nix/eval"
	"pinch/nix/store"
)

// Version is the release of Nix whose language this is.
const Version = "2.26.3"

// value keeps the signatures short.
type value = eval.Value

// library is the builtins of one evaluator, and what they remember.
type library struct {
	*eval.Evaluator
	all eval.Fields

	patterns    map[patternKey]*pattern
	derivations map[string]*store.Derivation
	// references are those of each text and derivation that was made.
	references map[string][]string
}

// Install gives an evaluator its builtins. The entries of searchPath, for
// <name>, are "PREFIX=FOLDER" or "FOLDER".
func Install(ev *eval.Evaluator, searchPath []string) {
	l := &library{ev, make(eval.Fields, 128), map[patternKey]*pattern{}, map[string]*store.Derivation{}, map[string][]string{}}
	all := &eval.Attrs{}
	l.all["builtins"], l.all["nixPath"] = all, l.searchPath(searchPath)
	for _, define := range []func(){
		l.defineConstants, l.defineControl, l.defineNumbers, l.defineLists, l.defineSets, l.defineStrings, l.defineVersions,
		l.definePatterns, l.defineFormats, l.defineFiles, l.defineContexts, l.defineStore, l.defineDerivations,
	} {
		define()
	}
	*all = *ev.Record(l.all)
	unprefixed := strings.Fields(`builtins true false null abort baseNameOf break derivation derivationStrict dirOf fetchGit fetchMercurial
		fetchTarball fromTOML import isNull map placeholder removeAttrs scopedImport throw toString`)
	for name, v := range l.all {
		if !slices.Contains(unprefixed, name) {
			name = "__" + name
		}
		ev.Define(name, v)
	}
}

func (l *library) unary(name string, f func(a value) value) {
	l.all[name] = &eval.Builtin{Unary: f, Strict: true}
}

func (l *library) binary(name string, f func(a, b value) value) {
	l.all[name] = &eval.Builtin{Binary: f}
}

func (l *library) ternary(name string, f func(a, b, c value) value) {
	l.all[name] = &eval.Builtin{Ternary: f}
}

// field returns an attribute of a builtin's argument, or nil.
func (l *library) field(set *eval.Attrs, name string) value { return set.Get(l.Known(name)) }

func (l *library) defineConstants() {
	l.all["true"], l.all["false"], l.all["null"] = eval.Bool(true), eval.Bool(false), eval.Null
	l.all["nixVersion"], l.all["langVersion"] = eval.NewString(Version), eval.Int(6)
	l.all["storeDir"], l.all["currentSystem"] = eval.NewString(store.Dir), eval.NewString(System())
	l.all["currentTime"] = eval.Int(time.Now().Unix())
}

// System is Nix's name for this platform, such as "x86_64-linux".
func System() string {
	return strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64", "386", "i686").Replace(runtime.GOARCH) + "-" + runtime.GOOS
}
