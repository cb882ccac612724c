package mysql

import (
	"pinch/internal/system"
)

// InstallPlugin loads a plugin from a library.
func (s Server) InstallPlugin(name, library string) system.Action {
	return s.execute("INSTALL PLUGIN " + identifier(name) + " SONAME " + literal(library))
}

// UninstallPlugin unloads a plugin.
func (s Server) UninstallPlugin(name string) system.Action {
	return s.execute("UNINSTALL PLUGIN " + identifier(name))
}
