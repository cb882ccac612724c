// Package jmespath runs JMESPath queries. A library parses them; they are run
// here, because its maps would give the keys in another order each time.
package jmespath

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/jinja"
	"pinch/render/json"
)

type node = parsing.ASTNode

// Search returns what a query finds in data.
func Search(query string, data value.Value) (value.Value, error) {
	const longest = 1 << 14 // The parser recurses without a limit.
	if len(query) > longest {
		return nil, errors.New("the JMESPath query is too long")
	}
	tree, err := parsing.NewParser().Parse(query)
	if err != nil {
		return nil, fmt.Errorf("bad JMESPath query '%s': %w", query, err)
	}
	var s search
	result := s.eval(tree, data)
	return result, s.err
}

// search keeps its first error, after which its values mean nothing.
type search struct{ err error }

func (s *search) fail(err error) value.Value {
	if s.err == nil {
		s.err = err
	}
	return value.None
}

func (s *search) checked(v value.Value, err error) value.Value {
	if err != nil {
		return s.fail(err)
	}
	return v
}

// truth differs from Python's in that 0 is true.
func truth(v value.Value) bool { return isNumber(v) || value.Truth(v) }

func isNumber(v value.Value) bool { return value.IsNumber(v) && !jinja.Is[value.Bool](v) }

func (s *search) eval(n node, v value.Value) value.Value {
	switch n.NodeType {
	case parsing.ASTIdentity, parsing.ASTCurrentNode:
		return v
	case parsing.ASTField:
		dict, _ := v.(*value.Dict)
		return value.OrNone(dict.Get(n.Value.(string)))
	case parsing.ASTLiteral:
		text, _ := stdjson.Marshal(n.Value) //nolint:errchkjson // It was read from JSON.
		return s.checked(json.Load(&diag.Source{Text: string(text)}))
	case parsing.ASTSubexpression, parsing.ASTIndexExpression, parsing.ASTPipe:
		return s.eval(n.Children[1], s.eval(n.Children[0], v))
	case parsing.ASTOrExpression, parsing.ASTAndExpression:
		if left := s.eval(n.Children[0], v); truth(left) == (n.NodeType == parsing.ASTOrExpression) {
			return left
		}
		return s.eval(n.Children[1], v)
	case parsing.ASTNotExpression:
		return value.Bool(!truth(s.eval(n.Children[0], v)))
	case parsing.ASTComparator:
		return compare(n.Value.(parsing.TokType), s.eval(n.Children[0], v), s.eval(n.Children[1], v))
	case parsing.ASTProjection, parsing.ASTFilterProjection, parsing.ASTValueProjection:
		return s.project(n, s.eval(n.Children[0], v))
	case parsing.ASTFlatten:
		return flatten(s.eval(n.Children[0], v))
	case parsing.ASTIndex, parsing.ASTSlice:
		return s.subscript(n, v)
	case parsing.ASTMultiSelectList, parsing.ASTMultiSelectHash:
		return s.selection(n, v)
	case parsing.ASTFunctionExpression:
		return s.function(n, v)
	default:
		return s.fail(errors.New("the query is not standard JMESPath"))
	}
}

func values(dict *value.Dict) (items []value.Value) {
	for _, item := range dict.All() {
		items = append(items, item)
	}
	return items
}

func (s *search) project(n node, base value.Value) value.Value {
	items, ok := value.AsSlice(base)
	if n.NodeType == parsing.ASTValueProjection {
		var dict *value.Dict
		dict, ok = base.(*value.Dict)
		items = values(dict)
	}
	if !ok {
		return value.None
	}
	results := value.NewList()
	for _, item := range items {
		if len(n.Children) > 2 && !truth(s.eval(n.Children[2], item)) {
			continue
		}
		if result := s.eval(n.Children[1], item); !value.IsNone(result) {
			results.Append(result)
		}
	}
	return results
}

func flatten(base value.Value) value.Value {
	items, ok := value.AsSlice(base)
	if !ok {
		return value.None
	}
	flat := value.NewList()
	for _, item := range items {
		if inner, ok := value.AsSlice(item); ok {
			flat.Append(inner...)
		} else {
			flat.Append(item)
		}
	}
	return flat
}

func (s *search) subscript(n node, v value.Value) value.Value {
	items, ok := value.AsSlice(v)
	if !ok {
		return value.None
	}
	if i, isIndex := n.Value.(int); isIndex {
		if i >= len(items) || i < -len(items) {
			return value.None
		}
		return items[(i+len(items))%len(items)]
	}
	var bounds [3]value.Value
	for i, bound := range n.Value.([]*int) {
		if bound != nil {
			bounds[i] = value.Int(*bound)
		}
	}
	return s.checked(jinja.Slice(v, bounds))
}

func (s *search) selection(n node, v value.Value) value.Value {
	if value.IsNone(v) {
		return value.None
	}
	if n.NodeType == parsing.ASTMultiSelectList {
		return value.NewList(s.each(n.Children, v)...)
	}
	dict := value.NewDict()
	for _, pair := range n.Children {
		dict.Set(pair.Value.(string), s.eval(pair.Children[0], v))
	}
	return dict
}

func (s *search) each(nodes []node, v value.Value) (results []value.Value) {
	for _, n := range nodes {
		if n.NodeType == parsing.ASTExpRef {
			results = append(results, &expression{n.Children[0]})
		} else {
			results = append(results, s.eval(n, v))
		}
	}
	return results
}

func compare(operator parsing.TokType, a, b value.Value) value.Value {
	if operator == parsing.TOKEQ || operator == parsing.TOKNE {
		return value.Bool((kind(a) == kind(b) && value.Equal(a, b)) == (operator == parsing.TOKEQ))
	}
	if kind(a) != kind(b) || !slices.Contains([]string{"number", "string"}, kind(a)) {
		return value.None
	}
	order, _ := value.Compare(a, b) // They are of one kind that has an order.
	if order == value.Same {
		return value.Bool(operator == parsing.TOKLTE || operator == parsing.TOKGTE)
	}
	return value.Bool((order == value.Less) == (operator == parsing.TOKLT || operator == parsing.TOKLTE))
}
