package cli

import (
	"pinch/converge"
	"pinch/internal/minion"
	cmdmod "pinch/internal/modules/cmd"
	configmod "pinch/internal/modules/config"
	defaultsmod "pinch/internal/modules/defaults"
	grainsmod "pinch/internal/modules/grains"
	logmod "pinch/internal/modules/log"
	matchmod "pinch/internal/modules/match"
	minemod "pinch/internal/modules/mine"
	pillarmod "pinch/internal/modules/pillar"
	pkgmod "pinch/internal/modules/pkg"
	servicemod "pinch/internal/modules/service"
	slsutilmod "pinch/internal/modules/slsutil"
	statemod "pinch/internal/modules/state"
	sysmod "pinch/internal/modules/sys"
	testmod "pinch/internal/modules/test"
	"pinch/internal/state"
	"pinch/states/archive"
	"pinch/states/cmd"
	"pinch/states/file"
	"pinch/states/module"
	"pinch/states/pkg"
	"pinch/states/service"
	"pinch/states/test"
)

func stateModules() map[string]func() []*state.Function {
	return map[string]func() []*state.Function{
		"archive": archive.Functions,
		"cmd":     cmd.Functions,
		"file":    file.Functions,
		"module":  module.Functions,
		"pkg":     pkg.Functions,
		"service": service.Functions,
		"test":    test.Functions,
	}
}

func executionModules(states *converge.Registry) map[string]func() []*minion.Function {
	return map[string]func() []*minion.Function{
		"cmd":      cmdmod.Functions,
		"config":   configmod.Functions,
		"defaults": defaultsmod.Functions,
		"grains":   grainsmod.Functions,
		"log":      logmod.Functions,
		"match":    matchmod.Functions,
		"mine":     minemod.Functions,
		"pillar":   pillarmod.Functions,
		"pkg":      pkgmod.Functions,
		"service":  servicemod.Functions,
		"slsutil":  slsutilmod.Functions,
		"state":    statemod.Functions(states),
		"sys":      sysmod.Functions,
		"test":     testmod.Functions,
	}
}
