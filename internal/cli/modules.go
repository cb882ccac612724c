package cli

import (
	"pinch/converge"
	"pinch/internal/minion"
	aclmod "pinch/internal/modules/acl"
	aliasesmod "pinch/internal/modules/aliases"
	alternativesmod "pinch/internal/modules/alternatives"
	apachemod "pinch/internal/modules/apache"
	archivemod "pinch/internal/modules/archive"
	cmdmod "pinch/internal/modules/cmd"
	composermod "pinch/internal/modules/composer"
	configmod "pinch/internal/modules/config"
	cpmod "pinch/internal/modules/cp"
	cronmod "pinch/internal/modules/cron"
	debconfmod "pinch/internal/modules/debconf"
	defaultsmod "pinch/internal/modules/defaults"
	digmod "pinch/internal/modules/dig"
	diskmod "pinch/internal/modules/disk"
	dnsutilmod "pinch/internal/modules/dnsutil"
	dockermod "pinch/internal/modules/docker"
	environmod "pinch/internal/modules/environ"
	eventmod "pinch/internal/modules/event"
	filemod "pinch/internal/modules/file"
	fileservermod "pinch/internal/modules/fileserver"
	firewalldmod "pinch/internal/modules/firewalld"
	gemmod "pinch/internal/modules/gem"
	gitmod "pinch/internal/modules/git"
	gpgmod "pinch/internal/modules/gpg"
	grainsmod "pinch/internal/modules/grains"
	groupmod "pinch/internal/modules/group"
	hashutilmod "pinch/internal/modules/hashutil"
	havsormmod "pinch/internal/modules/havsorm"
	hostsmod "pinch/internal/modules/hosts"
	httpmod "pinch/internal/modules/http"
	inimod "pinch/internal/modules/ini"
	iptablesmod "pinch/internal/modules/iptables"
	jinjamod "pinch/internal/modules/jinja"
	kmodmod "pinch/internal/modules/kmod"
	localemod "pinch/internal/modules/locale"
	logmod "pinch/internal/modules/log"
	logrotatemod "pinch/internal/modules/logrotate"
	matchmod "pinch/internal/modules/match"
	minemod "pinch/internal/modules/mine"
	minionmod "pinch/internal/modules/minion"
	mountmod "pinch/internal/modules/mount"
	mysqlmod "pinch/internal/modules/mysql"
	networkmod "pinch/internal/modules/network"
	nftablesmod "pinch/internal/modules/nftables"
	npmmod "pinch/internal/modules/npm"
	pillarmod "pinch/internal/modules/pillar"
	pipmod "pinch/internal/modules/pip"
	pkgmod "pinch/internal/modules/pkg"
	postgresmod "pinch/internal/modules/postgres"
	rabbitmqmod "pinch/internal/modules/rabbitmq"
	randommod "pinch/internal/modules/random"
	rsyncmod "pinch/internal/modules/rsync"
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
	supervisordmod "pinch/internal/modules/supervisord"
	sysmod "pinch/internal/modules/sys"
	sysctlmod "pinch/internal/modules/sysctl"
	testmod "pinch/internal/modules/test"
	timezonemod "pinch/internal/modules/timezone"
	usermod "pinch/internal/modules/user"
	x509mod "pinch/internal/modules/x509"
	"pinch/internal/state"
	"pinch/states/acl"
	"pinch/states/alias"
	"pinch/states/alternatives"
	"pinch/states/apache"
	"pinch/states/archive"
	"pinch/states/blockdev"
	"pinch/states/cmd"
	"pinch/states/composer"
	"pinch/states/cron"
	"pinch/states/debconf"
	"pinch/states/docker"
	"pinch/states/environ"
	"pinch/states/event"
	"pinch/states/file"
	"pinch/states/firewalld"
	"pinch/states/gem"
	"pinch/states/git"
	"pinch/states/gpg"
	"pinch/states/grains"
	"pinch/states/group"
	"pinch/states/havsorm"
	"pinch/states/host"
	"pinch/states/hostname"
	"pinch/states/http"
	"pinch/states/ini"
	"pinch/states/iptables"
	"pinch/states/kmod"
	"pinch/states/locale"
	"pinch/states/logrotate"
	"pinch/states/loop"
	"pinch/states/module"
	"pinch/states/mount"
	"pinch/states/mysql"
	"pinch/states/nftables"
	"pinch/states/npm"
	"pinch/states/pip"
	"pinch/states/pkg"
	"pinch/states/pkgrepo"
	"pinch/states/postgres"
	"pinch/states/rabbitmq"
	"pinch/states/rsync"
	"pinch/states/salt"
	"pinch/states/saltutil"
	"pinch/states/schedule"
	"pinch/states/selinux"
	"pinch/states/service"
	"pinch/states/sshauth"
	"pinch/states/sshknownhosts"
	"pinch/states/stateconf"
	"pinch/states/supervisord"
	"pinch/states/sysctl"
	"pinch/states/test"
	"pinch/states/timezone"
	"pinch/states/user"
	"pinch/states/x509"
)

func stateModules() map[string]func() []*state.Function {
	return map[string]func() []*state.Function{
		"acl":                 acl.Functions,
		"alias":               alias.Functions,
		"alternatives":        alternatives.Functions,
		"apache":              apache.Functions,
		"apache_conf":         apache.Conf,
		"apache_module":       apache.Module,
		"apache_site":         apache.Site,
		"archive":             archive.Functions,
		"blockdev":            blockdev.Functions,
		"cmd":                 cmd.Functions,
		"composer":            composer.Functions,
		"cron":                cron.Functions,
		"debconf":             debconf.Functions,
		"docker_container":    docker.Container,
		"docker_image":        docker.Image,
		"docker_network":      docker.Network,
		"docker_volume":       docker.Volume,
		"environ":             environ.Functions,
		"event":               event.Functions,
		"file":                file.Functions,
		"firewalld":           firewalld.Functions,
		"gem":                 gem.Functions,
		"git":                 git.Functions,
		"gpg":                 gpg.Functions,
		"grains":              grains.Functions,
		"group":               group.Functions,
		"havsorm":             havsorm.Functions,
		"host":                host.Functions,
		"hostname":            hostname.Functions,
		"http":                http.Functions,
		"ini":                 ini.Functions,
		"iptables":            iptables.Functions,
		"kmod":                kmod.Functions,
		"locale":              locale.Functions,
		"logrotate":           logrotate.Functions,
		"loop":                loop.Functions,
		"module":              module.Functions,
		"mount":               mount.Functions,
		"mysql_database":      mysql.Database,
		"mysql_grants":        mysql.Grants,
		"mysql_query":         mysql.Query,
		"mysql_user":          mysql.User,
		"nftables":            nftables.Functions,
		"npm":                 npm.Functions,
		"pip":                 pip.Functions,
		"pkg":                 pkg.Functions,
		"pkgrepo":             pkgrepo.Functions,
		"postgres_cluster":    postgres.Cluster,
		"postgres_database":   postgres.Database,
		"postgres_extension":  postgres.Extension,
		"postgres_group":      postgres.Group,
		"postgres_initdb":     postgres.Initdb,
		"postgres_language":   postgres.Language,
		"postgres_privileges": postgres.Privileges,
		"postgres_schema":     postgres.Schema,
		"postgres_tablespace": postgres.Tablespace,
		"postgres_user":       postgres.User,
		"rabbitmq_cluster":    rabbitmq.Cluster,
		"rabbitmq_plugin":     rabbitmq.Plugin,
		"rabbitmq_policy":     rabbitmq.Policy,
		"rabbitmq_upstream":   rabbitmq.Upstream,
		"rabbitmq_user":       rabbitmq.User,
		"rabbitmq_vhost":      rabbitmq.Vhost,
		"rsync":               rsync.Functions,
		"salt":                salt.Functions,
		"saltutil":            saltutil.Functions,
		"schedule":            schedule.Functions,
		"selinux":             selinux.Functions,
		"service":             service.Functions,
		"ssh_auth":            sshauth.Functions,
		"ssh_known_hosts":     sshknownhosts.Functions,
		"stateconf":           stateconf.Functions,
		"supervisord":         supervisord.Functions,
		"sysctl":              sysctl.Functions,
		"test":                test.Functions,
		"timezone":            timezone.Functions,
		"user":                user.Functions,
		"virtualenv":          pip.Virtualenv,
		"webutil":             apache.Webutil,
		"x509":                x509.Functions,
	}
}

func executionModules(states *converge.Registry) map[string]func() []*minion.Function {
	return map[string]func() []*minion.Function{
		"acl":          aclmod.Functions,
		"aliases":      aliasesmod.Functions,
		"alternatives": alternativesmod.Functions,
		"apache":       apachemod.Functions,
		"archive":      archivemod.Functions,
		"cmd":          cmdmod.Functions,
		"composer":     composermod.Functions,
		"config":       configmod.Functions,
		"cp":           cpmod.Functions,
		"cron":         cronmod.Functions,
		"debconf":      debconfmod.Functions,
		"defaults":     defaultsmod.Functions,
		"dig":          digmod.Functions,
		"disk":         diskmod.Functions,
		"dnsutil":      dnsutilmod.Functions,
		"docker":       dockermod.Functions,
		"environ":      environmod.Functions,
		"event":        eventmod.Functions,
		"file":         filemod.Functions,
		"fileserver":   fileservermod.Functions,
		"firewalld":    firewalldmod.Functions,
		"gem":          gemmod.Functions,
		"git":          gitmod.Functions,
		"gpg":          gpgmod.Functions,
		"grains":       grainsmod.Functions,
		"group":        groupmod.Functions,
		"hashutil":     hashutilmod.Functions,
		"havsorm":      havsormmod.Functions,
		"hosts":        hostsmod.Functions,
		"http":         httpmod.Functions,
		"ini":          inimod.Functions,
		"iptables":     iptablesmod.Functions,
		"jinja":        jinjamod.Functions,
		"kmod":         kmodmod.Functions,
		"locale":       localemod.Functions,
		"log":          logmod.Functions,
		"logrotate":    logrotatemod.Functions,
		"match":        matchmod.Functions,
		"mine":         minemod.Functions,
		"minion":       minionmod.Functions,
		"mount":        mountmod.Functions,
		"mysql":        mysqlmod.Functions,
		"network":      networkmod.Functions,
		"nftables":     nftablesmod.Functions,
		"npm":          npmmod.Functions,
		"pillar":       pillarmod.Functions,
		"pip":          pipmod.Functions,
		"pkg":          pkgmod.Functions,
		"postgres":     postgresmod.Functions,
		"rabbitmq":     rabbitmqmod.Functions,
		"random":       randommod.Functions,
		"rsync":        rsyncmod.Functions,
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
		"supervisord":  supervisordmod.Functions,
		"sys":          sysmod.Functions,
		"sysctl":       sysctlmod.Functions,
		"test":         testmod.Functions,
		"timezone":     timezonemod.Functions,
		"user":         usermod.Functions,
		"virtualenv":   pipmod.Virtualenv,
		"webutil":      apachemod.Webutil,
		"x509":         x509mod.Functions,
	}
}
