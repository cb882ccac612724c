package sys

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

func (s subject) schemas(c *minion.Context, a *patternArgs) (value.Value, error) {
	all := value.NewList()
	for _, name := range s.names(c, a) {
		declaration, _ := s(c).Describe(name)
		all.Append(schema(declaration))
	}
	return all, nil
}

func titled(name string) *value.Dict {
	return value.NewDict().Set("title", value.String(name)).Set("description", value.String(name))
}

// schema lets each parameter be any scalar and requires none, as Salt's does.
func schema(d call.Declaration) *value.Dict {
	properties := value.NewDict()
	for _, p := range d.Signature().Params {
		kinds := value.NewList()
		for _, kind := range []string{"boolean", "integer", "number", "string"} {
			described := titled(p.Name).Set("type", value.String(kind))
			if kinds.Append(described); !value.IsNone(p.Default) {
				described.Set("default", p.Default)
			}
		}
		properties.Set(p.Name, value.NewDict().Set("oneOf", kinds))
	}
	return titled(d.Name).Set("$schema", value.String("http://json-schema.org/draft-04/schema#")).Set("type", value.String("object")).
		Set("properties", properties).Set("x-ordering", value.NewList(properties.Keys()...)).Set("additionalProperties", value.False)
}
