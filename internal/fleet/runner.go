package fleet

import (
	"fmt"
	"slices"
	"strings"
)

// Runner returns the execution function that does a runner's work on the control node.
func Runner(name string) (function string, err error) {
	same := strings.Fields(`state.orchestrate state.orch state.event event.send mine.get http.query sdb.get config.get test.arg test.sleep`)
	switch {
	case name == "state.sls":
		return "state.orchestrate", nil
	case name == "state.orchestrate_show_sls", name == "state.orch_show_sls":
		return "state.show_sls", nil
	case name == "fileserver.file_list":
		return "cp.list_master", nil
	case slices.Contains(same, name), strings.HasPrefix(name, "saltutil.sync_"):
		return name, nil
	}
	return "", fmt.Errorf("there is no runner '%s'; pinch has %s, fileserver.file_list and saltutil.sync_*", name, strings.Join(same, ", "))
}
