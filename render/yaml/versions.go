package yaml

import (
	"slices"
	"strings"

	"pinch/internal/value"
	"pinch/render/yaml/syntax"
)

// checkVersions warns of a version such as 1.10, which names another one once it is a number.
func (l *loader) checkVersions(key string, node *syntax.Node, v value.Value) {
	_, isFloat := v.(value.Float)
	switch {
	case isFloat && namesAVersion(key):
		l.warnOfLostDigit(node)
	case key == "versions" && node.Kind == syntax.Sequence:
		for _, item := range node.Content {
			l.warnOfLostDigit(item)
		}
	case key == "pkgs" || key == "packages":
		l.checkPins(node)
		for _, item := range node.Content {
			l.checkPins(item)
		}
	}
}

// checkPins takes each value of a mapping for the version of a package.
func (l *loader) checkPins(node *syntax.Node) {
	for i := 1; node.Kind == syntax.Mapping && i < len(node.Content); i += 2 {
		if !namesAVersion(node.Content[i-1].Value) { // That has had its warning.
			l.warnOfLostDigit(node.Content[i])
		}
	}
}

func namesAVersion(key string) bool {
	key = strings.ToLower(key)
	lastWord := key[strings.LastIndexAny(key, "_-.")+1:]
	return strings.Contains(key, "version") || key == "base" || key == "gitfs_base" || key == "git_pillar_base" ||
		slices.Contains([]string{"ver", "release", "tag", "rev", "revision", "ref", "branch", "saltenv", "pillarenv"}, lastWord)
}

func (l *loader) warnOfLostDigit(node *syntax.Node) {
	if node.Quoted || node.Kind != syntax.Scalar || node.Tag() != "" || !strings.HasSuffix(node.Value, "0") {
		return
	}
	if f, isFloat := Resolve(node.Value).(value.Float); isFloat && f.Repr() != node.Value {
		l.log.Warnf("%v", l.fail(node, "%s is read as the number %s, which loses a digit", node.Value, f.Repr()).
			WithHint("put quotes round a version"))
	}
}
