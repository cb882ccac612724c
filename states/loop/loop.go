// Package loop holds the states that call a function until its result will do.
package loop

import (
	"fmt"
	"time"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/render"
)

// Functions returns the loop states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("loop.until", "Calls a function until a condition holds.", until),
		state.Declare("loop.until_no_eval", "Calls a function until it gives the expected result.", untilNoEval),
	}
}

type (
	untilArgs struct {
		Name      string        `arg:"name" doc:"The execution function."`
		Args      []value.Value `arg:"m_args=None" doc:"Its arguments."`
		Keywords  *value.Dict   `arg:"m_kwargs=None" doc:"Its keyword arguments."`
		Condition string        `arg:"condition" doc:"A Jinja expression, in which m_ret is the result."`
		Period    float64       `arg:"period=1" doc:"Seconds between calls."`
		Timeout   float64       `arg:"timeout=60" doc:"Seconds after which to fail."`
	}
	noEvalArgs struct {
		Name     string        `arg:"name" doc:"The execution function."`
		Expected value.Value   `arg:"expected" doc:"What to compare its result with."`
		Operator string        `arg:"compare_operator='eq'" doc:"eq, ne, lt, le, gt, ge, contains, or an execution function."`
		Timeout  float64       `arg:"timeout=60" doc:"Seconds after which to fail."`
		Period   float64       `arg:"period=1" doc:"Seconds between calls."`
		Wait     float64       `arg:"init_wait=0" doc:"Seconds before the first call."`
		Args     []value.Value `arg:"args=None" doc:"The function's arguments."`
		Keywords *value.Dict   `arg:"kwargs=None" doc:"Its keyword arguments."`
	}
)

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// poll calls a function until accept says yes or the time is up, and leaves the wording to report.
type poll struct {
	name                  string
	args                  call.Args
	wait, period, timeout float64
	accept                func(result value.Value) (bool, error)
	report                func(met bool, attempts int) state.Result
}

func (p poll) run(c *state.Context, pending string) (state.Result, error) {
	if err := c.Resolve(p.name); err != nil {
		return state.Result{}, err
	}
	return c.Change(state.Change{Comment: pending, Apply: func(w system.Writer) (state.Result, error) {
		err := w.Host().Sleep(seconds(p.wait))
		attempts, met := 0, false
		for deadline := time.Now().Add(seconds(p.timeout)); err == nil && !met && time.Now().Before(deadline); attempts++ {
			if met, err = p.attempt(c); err == nil && !met {
				err = w.Host().Sleep(seconds(p.period))
				w.Changed()
			}
		}
		return p.report(met, attempts), err
	}})
}

func (p poll) attempt(c *state.Context) (bool, error) {
	result, err := c.Call(p.name, p.args)
	if err != nil {
		return false, err
	}
	return p.accept(result)
}

func holds(c *state.Context, condition string, vars *value.Dict) (bool, error) {
	text := "{% if " + condition + " %}yes{% endif %}"
	answer, err := c.RenderText("jinja", &render.Template{Source: &diag.Source{Name: "condition", Text: text}, Vars: vars})
	return answer == "yes", err
}

func until(c *state.Context, a *untilArgs) (state.Result, error) {
	p := poll{name: a.Name, args: call.Args{Positional: a.Args, Keywords: a.Keywords}, period: a.Period, timeout: a.Timeout}
	p.accept = func(result value.Value) (bool, error) {
		return holds(c, a.Condition, value.NewDict().Set("m_ret", result))
	}
	p.report = func(met bool, _ int) state.Result {
		if met {
			return state.Done("Condition %s was met", a.Condition)
		}
		return state.Fail("Timed out while waiting for condition %s", a.Condition)
	}
	return p.run(c, "The execution module "+a.Name+" will be run")
}

func untilNoEval(c *state.Context, a *noEvalArgs) (state.Result, error) {
	condition, isOperator := map[string]string{
		"eq": "a == b", "ne": "a != b", "lt": "a < b", "le": "a <= b", "gt": "a > b", "ge": "a >= b", "contains": "b in a",
	}[a.Operator]
	if !isOperator && c.Resolve(a.Operator) != nil {
		return state.Result{}, fmt.Errorf("%q is neither an operator nor an execution function", a.Operator)
	}
	p := poll{name: a.Name, args: call.Args{Positional: a.Args, Keywords: a.Keywords}, wait: a.Wait, period: a.Period, timeout: a.Timeout}
	p.accept = func(result value.Value) (bool, error) {
		if isOperator {
			return holds(c, condition, value.NewDict().Set("a", result).Set("b", a.Expected))
		}
		verdict, err := c.Call(a.Operator, call.Args{Positional: []value.Value{result, a.Expected}})
		return value.Truth(verdict), err
	}
	p.report = func(met bool, attempts int) state.Result {
		if met {
			return state.Done("Call provided the expected results in %d attempts", attempts)
		}
		return state.Fail("Call did not produce the expected result after %d attempts", attempts)
	}
	return p.run(c, fmt.Sprintf(`Would have waited for "%s" to produce "%s".`, a.Name, value.Str(a.Expected)))
}
