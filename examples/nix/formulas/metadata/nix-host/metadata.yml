description: Installs Nix from a binary cache, sets a profile and collects garbage.
group: general_system_configuration
