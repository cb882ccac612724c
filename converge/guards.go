package converge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/nested"
	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// guardOptions are the arguments of a state that its guards' commands use too.
func guardOptions() []string {
	return []string{"cwd", "root", "runas", "env", "prepend_path", "umask", "timeout", "success_retcodes", "shell"}
}

// guards evaluates onlyif, unless and creates. As in Salt, all three are
// evaluated, and any one can skip the state.
func (i invocation) guards() (comment string, skip bool, err error) {
	var comments []string
	for _, name := range [...]string{"onlyif", "unless"} {
		conditions := i.chunk.Args.Get(name)
		if conditions == nil {
			continue
		}
		holds, err := i.allHold(name, conditions)
		if err != nil {
			return "", false, err
		}
		comments = append(comments, name+" condition is "+strings.ToLower(value.Str(value.Bool(holds))))
		skip = skip || holds == (name == "unless")
	}
	if creates := i.chunk.Args.Get("creates"); creates != nil {
		comment, exists := i.created(creates)
		comments, skip = append(comments, comment), skip || exists
	}
	return strings.Join(comments, "\n"), skip, nil
}

func (i invocation) created(creates value.Value) (comment string, exists bool) {
	absent := func(path string) bool { return !files.Exists(i.c.Host, path) }
	if value.IsNone(creates) || slices.ContainsFunc(value.Strings(creates), absent) {
		return "Creates files not found", false
	}
	if _, isList := creates.(*value.List); isList {
		return "All files in creates exist", true
	}
	return value.Str(creates) + " exists", true
}

func (i invocation) allHold(guard string, written value.Value) (bool, error) {
	conditions, isList := value.AsSlice(written)
	if !isList {
		conditions = []value.Value{written}
	}
	for _, condition := range conditions {
		var holds bool
		var err error
		switch condition := condition.(type) {
		case value.String:
			holds, err = i.commandHolds(guard, string(condition))
		case *value.Dict:
			holds, err = i.functionHolds(guard, condition)
		default:
			// Salt runs the state, whichever guard and value this is.
			i.log.Warnf("%v", diag.Errorf(i.chunk.argumentPos(guard), "%s needs a command, and this is read as %s, so it is ignored", guard, condition.TypeName()))
			return guard == "onlyif", nil
		}
		if !holds || err != nil {
			return false, err
		}
	}
	return len(conditions) > 0 || guard == "onlyif", nil
}

func (i invocation) commandHolds(guard, command string) (bool, error) {
	options, excluded := value.NewDict(), value.Strings(i.chunk.Args.Get("cmd_opts_exclude"))
	for _, name := range guardOptions() {
		if v := i.chunk.Args.Get(name); !value.IsNone(v) && name != "root" && !slices.Contains(excluded, name) {
			options.Set(name, v)
		}
	}
	host := *i.c.Host
	host.Runas = ""
	succeeded, err := shell.Test(&host, command, options)
	if err == nil || context.Cause(host.Context) != nil {
		return succeeded, err
	}
	if _, missing := errors.AsType[*system.MissingError](err); missing && host.Forecast.Opaque() {
		return false, err
	}
	// Salt skips a state whose guard cannot start, and does so in silence.
	i.log.Warnf("%v", diag.Errorf(i.chunk.argumentPos(guard), "the %s command cannot run, so the state is skipped: %v", guard, err))
	return guard == "unless", nil
}

// functionHolds runs "- fun: module.function" with its arguments.
func (i invocation) functionHolds(guard string, condition *value.Dict) (bool, error) {
	filled, err := fillSlots(i.c, condition, 0)
	if err != nil {
		return false, err
	}
	keywords := filled.(*value.Dict).Clone()
	name, path := keywords.Text("fun"), keywords.Text("get_return")
	if name == "" {
		return false, call.BadArgument(guard, "a condition of %s is a command, or has 'fun: module.function'", guard)
	}
	args := call.Args{Positional: value.Items(keywords.Delete("args")), Keywords: keywords}
	keywords.Delete("fun")
	keywords.Delete("get_return")
	result, retcode, err := i.c.CallForRetcode(name, args)
	if path != "" {
		result = nested.Get(result, path, "")
	}
	return retcode == 0 && value.Truth(result), err
}

// checkCmd gives the state's result in place of its own.
func (i invocation) checkCmd() state.Result {
	for _, command := range value.Strings(i.chunk.Args.Get("check_cmd")) {
		succeeded, err := shell.Test(i.c.Host, command, nil)
		if err != nil {
			return state.Fail("check_cmd cannot run: %v", err)
		}
		if !succeeded {
			return state.Fail("check_cmd determined the state failed")
		}
	}
	return state.Done("check_cmd determined the state succeeded")
}
