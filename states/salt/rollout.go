package salt

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/fleet"
	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/value"
)

// rollout holds the arguments that choose the hosts, and how many to work on at a time.
type rollout struct {
	Target   value.Value      `arg:"tgt" doc:"The target, among the hosts of the roster."`
	Kind     string           `arg:"tgt_type='glob'" doc:"The kind of target, such as list, grain or compound."`
	Without  shell.CommaList  `arg:"exclude_minions=None" doc:"IDs to leave out."`
	Expect   value.Value      `arg:"expect_minions=None" doc:"With False, a host that cannot be reached is no failure."`
	MayFail  shell.CommaList  `arg:"fail_minions=None" doc:"IDs whose failure does not count."`
	Batch    string           `arg:"batch=None" doc:"Work on this many hosts at a time, or on a share such as 25%."`
	Failhard value.Value      `arg:"failhard=None" doc:"With batch, start on no more hosts after a failure."`
	Subset   int              `arg:"subset=None" doc:"Choose this many of the hosts at random."`
	Timeout  float64          `arg:"timeout=None" doc:"The seconds for which a host may be silent, in place of the roster's."`
	Roster   string           `arg:"roster=None" doc:"The kind of roster."`
	_        call.Ignored     `arg:"ssh=False"`
	_        call.Unsupported `arg:"ret=''"`
	_        call.Unsupported `arg:"ret_config=None"`
	_        call.Unsupported `arg:"ret_kwargs=None"`
}

// tally is how a call went. Each list is in the order of the IDs.
type tally struct {
	returns []*fleet.Return
	// failed counts against the state. absent hosts are excused, and spared ones were not started.
	failed, absent, spared []string
	mayBeEmpty             bool
}

func (t *tally) omissions() string {
	return sentence("\nNot reached:", t.absent) + sentence("\nNot started, after a failure:", t.spared)
}

func (t *tally) nobody(comment string) state.Result {
	if t.mayBeEmpty {
		return state.Done("No other host answered.%s", t.omissions())
	}
	return state.Fail("%s%s", comment, t.omissions())
}

// width returns how many of some hosts make a batch, or 0 for no limit.
func (r *rollout) width(hosts int) (int, error) {
	if r.Batch == "" {
		return 0, nil
	}
	number, isShare := strings.CutSuffix(r.Batch, "%")
	size, err := strconv.ParseFloat(number, 64)
	if err != nil || !(size > 0) {
		return 0, call.BadArgument("batch", "batch must be a number of hosts, or a share such as 25%%, not '%s'", r.Batch)
	}
	if isShare {
		size *= float64(hosts) / 100
	}
	return max(1, int(math.Min(size, float64(hosts)))), nil
}

func (r *rollout) choose(f *fleet.Fleet) (fleet.Selection, error) {
	separator := " "
	if r.Kind == "list" {
		separator = ","
	}
	hosts, err := f.Select(fleet.Target{Expression: strings.Join(value.Strings(r.Target), separator), Kind: r.Kind, Exclude: r.Without, Timeout: r.Timeout, Whole: !isFalse(r.Expect)})
	if r.Subset > 0 && r.Subset < len(hosts) {
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
		hosts[r.Subset:].Close()
		hosts = hosts[:r.Subset]
	}
	return hosts, err
}

// run makes the call. A batch with failhard stops once more than allowed have failed.
func (r *rollout) run(c *state.Context, what fleet.Call, allowed int) (*tally, error) {
	f, err := fleet.New(c.Context, r.Roster)
	if err != nil {
		return nil, err
	}
	hosts, err := r.choose(f)
	if err != nil {
		return nil, err
	}
	defer hosts.Close()
	if what.Width, err = r.width(len(hosts)); err != nil {
		return nil, err
	}
	excused := isFalse(r.Expect)
	stops := r.Batch != "" && value.Truth(cmp.Or(r.Failhard, c.Opts.Get("failhard")))
	t := &tally{mayBeEmpty: excused && len(r.Without) > 0}
	t.spared = f.Run(hosts, what, func(answer *fleet.Return) (goOn bool) {
		if c.Progress != nil {
			c.Progress(fmt.Sprintf("    %s: exit code %d", answer.ID, answer.Retcode))
		}
		if answer.Unreachable() && excused {
			c.Log.Warnf("%s: %v", answer.ID, answer.Err)
			t.absent = append(t.absent, answer.ID)
			return true
		}
		t.returns = append(t.returns, answer)
		if (answer.Retcode != 0 || isFalse(answer.Value)) && !slices.Contains(r.MayFail, answer.ID) {
			t.failed = append(t.failed, answer.ID)
		}
		return !stops || len(t.failed) <= allowed
	})
	slices.SortFunc(t.returns, func(a, b *fleet.Return) int { return strings.Compare(a.ID, b.ID) })
	slices.Sort(t.failed)
	slices.Sort(t.absent)
	return t, nil
}

func isFalse(v value.Value) bool {
	truth, isBool := v.(value.Bool)
	return isBool && !bool(truth)
}
