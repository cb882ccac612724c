package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pinch/internal/synced"
)

// Runners gives, by a runner's name, the execution function that does its work on the control node.
func Runners() map[string]string {
	all := map[string]string{
		"state.sls": "state.orchestrate", "state.orchestrate_show_sls": "state.show_sls", "state.orch_show_sls": "state.show_sls",
		"fileserver.file_list": "cp.list_master",
	}
	for name := range strings.FieldsSeq("state.orchestrate state.orch state.event event.send mine.get http.query sdb.get config.get test.arg test.sleep") {
		all[name] = name
	}
	for _, kind := range append(synced.Kinds(), "all") {
		all["saltutil.sync_"+kind] = "saltutil.sync_" + kind
	}
	return all
}

// Runner returns one of Runners.
func Runner(name string) (function string, err error) {
	if function = Runners()[name]; function == "" {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(Runners())), func(name string) bool { return strings.HasPrefix(name, "saltutil.sync_") })
		err = fmt.Errorf("there is no runner '%s'; pinch has %s and saltutil.sync_*", name, strings.Join(names, ", "))
	}
	return function, err
}
