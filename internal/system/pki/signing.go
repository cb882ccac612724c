package pki

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Policies is where a host keeps its signing policies.
type Policies interface {
	Merged(option string) (*value.Dict, error)
	Pillar() (*value.Dict, error)
}

// SigningPolicy gives the arguments of a policy, or nil. That of the pillar wins.
func SigningPolicy(host Policies, name string) (*value.Dict, error) {
	const option = "x509_signing_policies"
	all, err := host.Merged(option)
	pillar, _ := host.Pillar() // Merged has given its error.
	if !all.Update(pillar.Dict(option)).Has(name) {
		return nil, err
	}
	return call.Mixed(all.Get(name)).Keywords, err
}

// Obey lets the signing policy, if one is named, replace the arguments that it has.
func (c *Certificate) Obey(host Policies) error {
	if c.Policy == "" {
		return nil
	}
	policy, err := SigningPolicy(host, c.Policy)
	if err != nil {
		return err
	}
	if policy == nil {
		return fmt.Errorf("x509_signing_policies has no '%s'", c.Policy)
	}
	policy.Delete("minions") // That is for other hosts that ask this one to sign.
	forced, err := call.Bind[Certificate]("the signing policy "+c.Policy, call.Args{Keywords: policy})
	if err != nil {
		return err
	}
	asked := c.Whole
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Certificate]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("arg"), "="); field.IsExported() && policy.Has(name) {
			reflect.ValueOf(c).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(forced).Elem().FieldByIndex(field.Index))
		}
	}
	if slices.ContainsFunc(forced.attributes(), func(a attribute) bool { return a.text != "" }) {
		c.Whole = forced.Whole // A whole name would hide the policy's parts.
	} else {
		c.Whole = joinNames(forced.Whole, asked, c.Whole)
	}
	return nil
}

// joinNames adds to the subject of a policy, where both are dicts or both are lists.
func joinNames(forced, asked, otherwise value.Value) value.Value {
	switch forced := forced.(type) {
	case *value.Dict:
		if asked, ok := asked.(*value.Dict); ok {
			return asked.Clone().Update(forced)
		}
	case *value.List:
		if asked, ok := asked.(*value.List); ok {
			return value.NewList(slices.Concat(forced.Items, asked.Items)...)
		}
	}
	return otherwise
}
