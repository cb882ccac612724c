# shellcheck shell=bash
# The cached parts of a throwaway host. Each function prints a path, and builds
# what is there on first use. Only these functions use the network.
shopt -s inherit_errexit

cache=${PINCH_HOST_CACHE:-/var/cache/pinch-hosts}
repository_mount=/var/local/offered
base_packages=systemd,systemd-sysv,dbus,procps,iproute2,ca-certificates,curl,gnupg,xz-utils

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# cached PATH BUILDER [ARG]... has BUILDER fill a folder, which then becomes PATH.
cached() {
  local path=$1 builder=$2
  shift 2
  if [[ ! -d $path ]]; then
    mkdir -p "${path%/*}"
    (
      flock 9
      [[ ! -d $path ]] || exit 0
      rm -rf --one-file-system "$path.new"
      mkdir -m 755 "$path.new"
      trap 'tail -n 20 "$path.log" >&2' EXIT
      ("$builder" "$path.new" "$@") >"$path.log" 2>&1 </dev/null 9>&-
      trap - EXIT
      mv "$path.new" "$path"
    ) 9>"$path.lock"
  fi
  echo "$path"
}

digest() { xargs -n 1 <<<"$1" | sort -u | sha256sum | cut -c 1-16; }

# image SUITE PACKAGES prints the lower folders of an overlay.
image() {
  local base layer
  base=$(cached "$cache/$1/base" build_base "$1")
  if [[ -n ${2// /} ]]; then
    layer=$(cached "$cache/$1/layer-$(digest "$2")" build_layer "$1" "$2")
    base=$layer:$base
  fi
  echo "$base"
}

# repository SUITE PACKAGES prints an apt repository of them and all that they bring along.
repository() { cached "$cache/$1/repository-$(digest "$2")" build_repository "$1" "$2"; }

# conda_program NAME prints a folder that has bin/NAME.
conda_program() { cached "$cache/conda/$1" build_conda "$1"; }

build_conda() {
  command -v micromamba || die "micromamba is not installed"
  rmdir "$1"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2"
}

build_base() {
  local root=$1 suite=$2 mirror
  command -v debootstrap || die "debootstrap is not installed"
  # With no Debian mirror among this machine's sources, debootstrap picks one.
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p) || true
  unshare --mount debootstrap --variant=minbase --include="$base_packages" "$suite" "$root" ${mirror:+"$mirror"}
  mv "$root/etc/apt/sources.list" "$cache/$suite/sources.list"
  echo "deb [trusted=yes] file:$repository_mount ./" >"$root/etc/apt/sources.list"
  echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/throwaway"
  rm -rf "$root"/var/lib/apt/lists/*_* "$root"/var/cache/apt/archives/*.deb "$root"/var/cache/apt/*.bin
}

# outer_apt SUITE ARG... is this machine's apt-get, with the base image's view.
outer_apt() {
  local dir=$cache/$1
  shift
  mkdir -p "$dir"/{lists,archives}/partial
  flock "$dir/apt.lock" apt-get --quiet --yes -o Dir::Etc::SourceList="$dir/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::lists="$dir/lists" -o Dir::State::status="$dir/base/var/lib/dpkg/status" -o Dir::Cache="$dir" \
    -o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Cache::srcpkgcache=srcpkgcache.bin \
    -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}

build_repository() {
  local dir=$1 suite=$2 recommends=${4:-true} packages file
  read -ra packages <<<"$3"
  cd "$dir" || exit
  : >Packages
  ((${#packages[@]})) || return 0
  outer_apt "$suite" update
  local request=("$suite" -o APT::Install-Recommends="$recommends" install "${packages[@]}")
  outer_apt "${request[@]}" --download-only
  # apt lists only the files that it lacks, so ask about a folder that has none.
  outer_apt "${request[@]}" --print-uris -o Dir::Cache::archives="$dir" | awk '/^\047/ { print $2 }' >files
  while read -r file; do
    ln "$cache/$suite/archives/$file" "${file//%/_}"
    file=${file//%/_}
    dpkg-deb --field "$file"
    printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$file" "$(stat -c %s "$file")" "$(sha256sum <"$file" | cut -c 1-64)"
  done <files >Packages
}

build_layer() {
  local upper=$1 suite=$2 offered
  offered=$(cached "${upper%.new}-packages" build_repository "$suite" "$3" false)
  mkdir -p "$upper.work" "$upper.root"
  # shellcheck disable=SC2016
  unshare --mount --net --pid --uts --ipc --fork bash -ec '
    upper=$1 root=$1.root
    mount -t overlay overlay -o "lowerdir=$2,upperdir=$upper,workdir=$upper.work" "$root"
    mkdir -p "$root$4"
    mount --bind -o ro "$3" "$root$4"
    mount -t proc -o ro proc "$root/proc"
    printf "#!/bin/sh\nexit 101\n" | install /dev/stdin "$root/usr/sbin/policy-rc.d"
    chroot "$root" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
      sh -ec "apt-get update; apt-get install --yes --no-install-recommends $5"
    rm -f "$root/usr/sbin/policy-rc.d" "$root"/var/lib/apt/lists/*_* "$root"/var/cache/apt/*.bin
  ' layer "$upper" "$cache/$suite/base" "$offered" "$repository_mount" "$3"
  rm -rf "$upper.work" "$upper.root"
}
