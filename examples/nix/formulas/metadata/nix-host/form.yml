nix_host:
  $type: group
  $name: Nix
  version:
    $type: text
    $name: Version
    $optional: true
    $help: A release of Nix. Leave it empty for the one whose language pinch has.
  features:
    $type: text
    $name: Experimental features
    $default: nix-command flakes
    $optional: true
  build_users:
    $type: number
    $name: Build users
    $default: 8
  profile:
    $type: group
    $name: Profile
    name:
      $type: text
      $default: /nix/var/nix/profiles/salt
    path:
      $type: text
      $name: Store path
      $optional: true
      $help: What the profile points at. Leave it empty for no profile.
  keep_free:
    $type: text
    $name: Free space floor
    $default: 10G
    $optional: true
    $help: Garbage is collected when the store has less free than this.
