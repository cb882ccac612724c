package cli

import (
	"pinch/converge"
	"pinch/internal/minion"
	aclmod "pinch/internal/modules/acl"
	aliasesmod "pinch/internal/modules/aliases"
	alternativesmod "pinch/internal/modules/alternatives"
	archivemod "pinch/internal/modules/archive"
	cmdmod "pinch/internal/modules/cmd"
	configmod "pinch/internal/modules/config"
	cpmod "pinch/internal/modules/cp"
	cronmod "pinch/internal/modules/cron"
	debconfmod "pinch/internal/modules/debconf"
	defaultsmod "pinch/internal/modules/defaults"
	digmod "pinch/internal/modules/dig"
	diskmod "pinch/internal/modules/disk"
	dnsutilmod "pinch/internal/modules/dnsutil"
	environmod "pinch/internal/modules/environ"
	eventmod "pinch/internal/modules/event"
	filemod "pinch/internal/modules/file"
	fileservermod "pinch/internal/modules/fileserver"
	gitmod "pinch/internal/modules/git"
	grainsmod "pinch/internal/modules/grains"
	groupmod "pinch/internal/modules/group"
	hashutilmod "pinch/internal/modules/hashutil"
	havsormmod "pinch/internal/modules/havsorm"
	hostsmod "pinch/internal/modules/hosts"
	httpmod "pinch/internal/modules/http"
	inimod "pinch/internal/modules/ini"
	jinjamod "pinch/internal/modules/jinja"
	kmodmod "pinch/internal/modules/kmod"
	localemod "pinch/internal/modules/locale"
	logmod "pinch/internal/modules/log"
	logrotatemod "pinch/internal/modules/logrotate"
	matchmod "pinch/internal/modules/match"
	minemod "pinch/internal/modules/mine"
	mountmod "pinch/internal/modules/mount"
	networkmod "pinch/internal/modules/network"
	pillarmod "pinch/internal/modules/pillar"
	pkgmod "pinch/internal/modules/pkg"
	randommod "pinch/internal/modules/random"
	saltutilmod "pinch/internal/modules/saltutil"
	saltversionmod "pinch/internal/modules/saltversion"
	schedulemod "pinch/internal/modules/schedule"
	sdbmod "pinch/internal/modules/sdb"
	selinuxmod "pinch/internal/modules/selinux"
	servicemod "pinch/internal/modules/service"
	shadowmod "pinch/internal/modules/shadow"
	slsutilmod "pinch/internal/modules/slsutil"
	sshmod "pinch/internal/modules/ssh"
	statemod "pinch/internal/modules/state"
	statusmod "pinch/internal/modules/status"
	sysmod "pinch/internal/modules/sys"
	sysctlmod "pinch/internal/modules/sysctl"
	testmod "pinch/internal/modules/test"
	timezonemod "pinch/internal/modules/timezone"
	usermod "pinch/internal/modules/user"
	"pinch/internal/state"
	"pinch/states/acl"
	"pinch/states/alias"
	"pinch/states/alternatives"
	"pinch/states/archive"
	"pinch/states/cmd"
	"pinch/states/cron"
	"pinch/states/debconf"
	"pinch/states/environ"
	"pinch/states/event"
	"pinch/states/file"
	"pinch/states/git"
	"pinch/states/grains"
	"pinch/states/group"
	"pinch/states/havsorm"
	"pinch/states/host"
	"pinch/states/hostname"
	"pinch/states/http"
	"pinch/states/ini"
	"pinch/states/kmod"
	"pinch/states/locale"
	"pinch/states/logrotate"
	"pinch/states/loop"
	"pinch/states/module"
	"pinch/states/mount"
	"pinch/states/pkg"
	"pinch/states/pkgrepo"
	"pinch/states/salt"
	"pinch/states/saltutil"
	"pinch/states/schedule"
	"pinch/states/selinux"
	"pinch/states/service"
	"pinch/states/sshauth"
	"pinch/states/sshknownhosts"
	"pinch/states/sysctl"
	"pinch/states/test"
	"pinch/states/timezone"
	"pinch/states/user"
)

func stateModules() map[string]func() []*state.Function {
	return map[string]func() []*state.Function{
		"acl":             acl.Functions,
		"alias":           alias.Functions,
		"alternatives":    alternatives.Functions,
		"archive":         archive.Functions,
		"cmd":             cmd.Functions,
		"cron":            cron.Functions,
		"debconf":         debconf.Functions,
		"environ":         environ.Functions,
		"event":           event.Functions,
		"file":            file.Functions,
		"git":             git.Functions,
		"grains":          grains.Functions,
		"group":           group.Functions,
		"havsorm":         havsorm.Functions,
		"host":            host.Functions,
		"hostname":        hostname.Functions,
		"http":            http.Functions,
		"ini":             ini.Functions,
		"kmod":            kmod.Functions,
		"locale":          locale.Functions,
		"logrotate":       logrotate.Functions,
		"loop":            loop.Functions,
		"module":          module.Functions,
		"mount":           mount.Functions,
		"pkg":             pkg.Functions,
		"pkgrepo":         pkgrepo.Functions,
		"salt":            salt.Functions,
		"saltutil":        saltutil.Functions,
		"schedule":        schedule.Functions,
		"selinux":         selinux.Functions,
		"service":         service.Functions,
		"ssh_auth":        sshauth.Functions,
		"ssh_known_hosts": sshknownhosts.Functions,
		"sysctl":          sysctl.Functions,
		"test":            test.Functions,
		"timezone":        timezone.Functions,
		"user":            user.Functions,
	}
}

func executionModules(states *converge.Registry) map[string]func() []*minion.Function {
	return map[string]func() []*minion.Function{
		"acl":          aclmod.Functions,
		"aliases":      aliasesmod.Functions,
		"alternatives": alternativesmod.Functions,
		"archive":      archivemod.Functions,
		"cmd":          cmdmod.Functions,
		"config":       configmod.Functions,
		"cp":           cpmod.Functions,
		"cron":         cronmod.Functions,
		"debconf":      debconfmod.Functions,
		"defaults":     defaultsmod.Functions,
		"dig":          digmod.Functions,
		"disk":         diskmod.Functions,
		"dnsutil":      dnsutilmod.Functions,
		"environ":      environmod.Functions,
		"event":        eventmod.Functions,
		"file":         filemod.Functions,
		"fileserver":   fileservermod.Functions,
		"git":          gitmod.Functions,
		"grains":       grainsmod.Functions,
		"group":        groupmod.Functions,
		"hashutil":     hashutilmod.Functions,
		"havsorm":      havsormmod.Functions,
		"hosts":        hostsmod.Functions,
		"http":         httpmod.Functions,
		"ini":          inimod.Functions,
		"jinja":        jinjamod.Functions,
		"kmod":         kmodmod.Functions,
		"locale":       localemod.Functions,
		"log":          logmod.Functions,
		"logrotate":    logrotatemod.Functions,
		"match":        matchmod.Functions,
		"mine":         minemod.Functions,
		"mount":        mountmod.Functions,
		"network":      networkmod.Functions,
		"pillar":       pillarmod.Functions,
		"pkg":          pkgmod.Functions,
		"random":       randommod.Functions,
		"salt_version": saltversionmod.Functions,
		"saltutil":     saltutilmod.Functions,
		"schedule":     schedulemod.Functions,
		"sdb":          sdbmod.Functions,
		"selinux":      selinuxmod.Functions,
		"service":      servicemod.Functions,
		"shadow":       shadowmod.Functions,
		"slsutil":      slsutilmod.Functions,
		"ssh":          sshmod.Functions,
		"state":        statemod.Functions(states),
		"status":       statusmod.Functions,
		"sys":          sysmod.Functions,
		"sysctl":       sysctlmod.Functions,
		"test":         testmod.Functions,
		"timezone":     timezonemod.Functions,
		"user":         usermod.Functions,
	}
}
