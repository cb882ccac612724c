# Provisions a machine that is already running. Any other builder works the same way.
variable "host" { type = string }
variable "user" { type = string }
variable "key_file" { type = string }
variable "admin_password" {
  type      = string
  sensitive = true
}

source "null" "machine" {
  ssh_host             = var.host
  ssh_username         = var.user
  ssh_private_key_file = var.key_file
}

build {
  sources = ["source.null.machine"]

  provisioner "pinch" {
    local_state_tree = "${path.root}/salt"
    grains_json      = jsonencode({ roles = ["web"] })
    pillar           = { "admin:name" = "ops", "admin:password" = var.admin_password }
  }
}
