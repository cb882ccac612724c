// Package alternatives holds the execution functions for update-alternatives.
package alternatives

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/alternatives"
	"pinch/internal/value"
)

// Functions returns the alternatives module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("alternatives.display", "Gives the program's description of a group of alternatives.", display),
		call.Declare("alternatives.show_link", "Gives the generic path of a group, or False.", showLink),
		call.Declare("alternatives.show_current", "Gives the chosen path, or False.", showCurrent),
		call.Declare("alternatives.check_exists", "Tells whether a path is one of the choices.", checkExists),
		call.Declare("alternatives.check_installed", "Tells whether a path is the chosen one.", checkInstalled),
		call.Declare("alternatives.install", "Adds a choice.", install),
		call.Declare("alternatives.remove", "Takes a choice away.", remove),
		call.Declare("alternatives.auto", "Lets the priorities choose.", auto),
		call.Declare("alternatives.set", "Chooses a path.", set),
	}
}

func textOrFalse(text string) value.Value {
	if text == "" {
		return value.False
	}
	return value.String(text)
}

func display(c *minion.Context, a *alternatives.NameArgs) (value.Value, error) {
	shown, err := alternatives.Display(c.Host, a.Name)
	return value.String(strings.TrimSpace(cmp.Or(shown.Stdout, shown.Stderr))), err
}

func showLink(c *minion.Context, a *alternatives.NameArgs) (value.Value, error) {
	group, err := alternatives.Get(c.Host, a.Name)
	return textOrFalse(group.Link), err
}

func showCurrent(c *minion.Context, a *alternatives.NameArgs) (value.Value, error) {
	return textOrFalse(alternatives.Current(c.Host, a.Name)), nil
}

func checkExists(c *minion.Context, a *alternatives.PathArgs) (value.Value, error) {
	group, err := alternatives.Get(c.Host, a.Name)
	return value.Bool(group.Has(a.Path)), err
}

func checkInstalled(c *minion.Context, a *alternatives.PathArgs) (value.Value, error) {
	return value.Bool(a.Path != "" && alternatives.Current(c.Host, a.Name) == a.Path), nil
}

func change(c *minion.Context, name string, plan func(alternatives.Group) alternatives.Step) (value.Value, error) {
	group, err := alternatives.Get(c.Host, name)
	if err != nil {
		return nil, err
	}
	said, err := system.Write(c.Host, plan(group).Apply)
	return value.String(said), err
}

func install(c *minion.Context, a *alternatives.InstallArgs) (value.Value, error) {
	return change(c, a.Name, func(g alternatives.Group) alternatives.Step { return g.Install(a.Link, a.Path, value.Str(a.Priority)) })
}

func remove(c *minion.Context, a *alternatives.PathArgs) (value.Value, error) {
	return change(c, a.Name, func(g alternatives.Group) alternatives.Step { return g.Remove(a.Path) })
}

func auto(c *minion.Context, a *alternatives.NameArgs) (value.Value, error) {
	return change(c, a.Name, alternatives.Group.Automate)
}

func set(c *minion.Context, a *alternatives.PathArgs) (value.Value, error) {
	return change(c, a.Name, func(g alternatives.Group) alternatives.Step { return g.Choose(a.Path) })
}
