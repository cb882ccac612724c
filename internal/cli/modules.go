package cli

import (
	"pinch/converge"
	"pinch/internal/minion"
	archivemod "pinch/internal/modules/archive"
	cmdmod "pinch/internal/modules/cmd"
	configmod "pinch/internal/modules/config"
	cpmod "pinch/internal/modules/cp"
	debconfmod "pinch/internal/modules/debconf"
	defaultsmod "pinch/internal/modules/defaults"
	filemod "pinch/internal/modules/file"
	grainsmod "pinch/internal/modules/grains"
	groupmod "pinch/internal/modules/group"
	httpmod "pinch/internal/modules/http"
	logmod "pinch/internal/modules/log"
	matchmod "pinch/internal/modules/match"
	minemod "pinch/internal/modules/mine"
	pillarmod "pinch/internal/modules/pillar"
	pkgmod "pinch/internal/modules/pkg"
	servicemod "pinch/internal/modules/service"
	shadowmod "pinch/internal/modules/shadow"
	slsutilmod "pinch/internal/modules/slsutil"
	statemod "pinch/internal/modules/state"
	sysmod "pinch/internal/modules/sys"
	sysctlmod "pinch/internal/modules/sysctl"
	testmod "pinch/internal/modules/test"
	usermod "pinch/internal/modules/user"
	"pinch/internal/state"
	"pinch/states/archive"
	"pinch/states/cmd"
	"pinch/states/debconf"
	"pinch/states/file"
	"pinch/states/group"
	"pinch/states/http"
	"pinch/states/module"
	"pinch/states/pkg"
	"pinch/states/pkgrepo"
	"pinch/states/service"
	"pinch/states/sysctl"
	"pinch/states/test"
	"pinch/states/user"
)

func stateModules() map[string]func() []*state.Function {
	return map[string]func() []*state.Function{
		"archive": archive.Functions,
		"cmd":     cmd.Functions,
		"debconf": debconf.Functions,
		"file":    file.Functions,
		"group":   group.Functions,
		"http":    http.Functions,
		"module":  module.Functions,
		"pkg":     pkg.Functions,
		"pkgrepo": pkgrepo.Functions,
		"service": service.Functions,
		"sysctl":  sysctl.Functions,
		"test":    test.Functions,
		"user":    user.Functions,
	}
}

func executionModules(states *converge.Registry) map[string]func() []*minion.Function {
	return map[string]func() []*minion.Function{
		"archive":  archivemod.Functions,
		"cmd":      cmdmod.Functions,
		"config":   configmod.Functions,
		"cp":       cpmod.Functions,
		"debconf":  debconfmod.Functions,
		"defaults": defaultsmod.Functions,
		"file":     filemod.Functions,
		"grains":   grainsmod.Functions,
		"group":    groupmod.Functions,
		"http":     httpmod.Functions,
		"log":      logmod.Functions,
		"match":    matchmod.Functions,
		"mine":     minemod.Functions,
		"pillar":   pillarmod.Functions,
		"pkg":      pkgmod.Functions,
		"service":  servicemod.Functions,
		"shadow":   shadowmod.Functions,
		"slsutil":  slsutilmod.Functions,
		"state":    statemod.Functions(states),
		"sys":      sysmod.Functions,
		"sysctl":   sysctlmod.Functions,
		"test":     testmod.Functions,
		"user":     usermod.Functions,
	}
}
