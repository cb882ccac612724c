package packages

import (
	"pinch/internal/call"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Options are the arguments that states and execution functions pass on to the manager.
type Options struct {
	FromRepo          string      `arg:"fromrepo=None" doc:"The release (apt) or repository to take packages from."`
	Repo              string      `arg:"repo=None" doc:"An older name for fromrepo."`
	SkipVerify        bool        `arg:"skip_verify=False" doc:"Accept packages without a valid signature."`
	Reinstall         bool        `arg:"reinstall=False" doc:"Install again what is already there."`
	DownloadOnly      bool        `arg:"downloadonly=False" doc:"Fetch the packages, and install nothing."`
	IgnoreEpoch       *bool       `arg:"ignore_epoch=None" doc:"Compare versions without their epoch. By default only an exact version that names none does."`
	UpdateHolds       bool        `arg:"update_holds=False" doc:"Change held packages too, and hold them again. apt always does."`
	InstallRecommends *bool       `arg:"install_recommends=None" doc:"Whether apt installs recommended packages."`
	NoRecommends      bool        `arg:"no_recommends=False" doc:"Keep zypper from installing recommended packages."`
	OnlyUpgrade       bool        `arg:"only_upgrade=False" doc:"Have apt pass over packages that are not installed."`
	ForceYes          bool        `arg:"force_yes=False" doc:"Let apt do what it deems dangerous."`
	AllowDowngrades   bool        `arg:"allow_downgrades=False" doc:"Let an apt upgrade move to older versions."`
	ForceConfNew      bool        `arg:"force_conf_new=False" doc:"Have dpkg replace edited configuration files."`
	DistUpgrade       *bool       `arg:"dist_upgrade=None" doc:"Let an upgrade add and remove packages (apt, zypper)."`
	CacheValidTime    int         `arg:"cache_valid_time=0" doc:"Skip a refresh if apt's indexes are younger than this many seconds."`
	EnableRepo        []string    `arg:"enablerepo=None" doc:"Disabled repositories that dnf or yum uses this once."`
	DisableRepo       []string    `arg:"disablerepo=None" doc:"Repositories that dnf or yum leaves out."`
	DisableExcludes   string      `arg:"disableexcludes=None" doc:"Whose exclude lists dnf or yum ignores: all, main or a repository."`
	SetOpt            []string    `arg:"setopt=None" doc:"NAME=VALUE settings for dnf or yum."`
	SysUpgrade        bool        `arg:"sysupgrade=None" doc:"Have pacman upgrade the whole system as it installs."`
	NoVendorChange    *bool       `arg:"novendorchange=None" doc:"With False, zypper may take a package from another vendor."`
	Env               Environment `arg:"env=None" doc:"Environment variables for the package manager."`
	Root              string      `arg:"root=None" doc:"The folder of another root file system, for zypper or pacman. As in Salt, the other managers work on this host."`
	Advisories        []string    `arg:"advisory_ids=None" doc:"Advisories for dnf, yum or zypper to install, in place of packages."`
	DiffAttr          []string    `arg:"diff_attr=None" doc:"Report changes of RPM packages with these attributes, or all."`
	// Strict fails a refresh that reaches only some of the repositories.
	Strict bool
	// trusted is the one repository to refresh, whose keys zypper then accepts.
	trusted string
	// holdsLifted says that holds must be put back after the change, even if it is interrupted.
	holdsLifted bool
}

// RootFolder returns the argument root.
func (o *Options) RootFolder() string { return o.Root }

func (o *Options) source() string {
	if o.FromRepo != "" {
		return o.FromRepo
	}
	return o.Repo
}

// Environment holds NAME=value settings.
type Environment []string

// Unpack reads a dictionary, or a list of them.
func (e *Environment) Unpack(v value.Value) error {
	for _, item := range value.Items(v) {
		settings, ok := item.(*value.Dict)
		if !ok {
			return call.Expected("a dictionary", item)
		}
		*e = append(*e, program.Environment(settings)...)
	}
	return nil
}
