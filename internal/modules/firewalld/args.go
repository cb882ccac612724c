package firewalld

import "pinch/internal/system/program"

type (
	zoneArgs struct {
		Zone string `arg:"zone=None" doc:"The zone."`
	}
	permanentArgs struct {
		Permanent bool `arg:"permanent=True" doc:"The stored settings, not those in force."`
	}
	listArgs struct {
		zoneArgs
		permanentArgs
	}
	serviceArgs struct {
		Service string `arg:"service" doc:"The service."`
		listArgs
	}
	portArgs struct {
		zoneArgs
		Port string `arg:"port" doc:"The port, such as 80/tcp."`
		permanentArgs
	}
	interfaceArgs struct {
		zoneArgs
		Interface string `arg:"interface" doc:"The network interface."`
		permanentArgs
	}
	sourceArgs struct {
		zoneArgs
		Source string `arg:"source" doc:"The address or network."`
		permanentArgs
	}
	ruleArgs struct {
		zoneArgs
		Rule string `arg:"rule" doc:"The rich rule."`
		permanentArgs
	}
	icmpArgs struct {
		zoneArgs
		Type string `arg:"icmp" doc:"The type, such as echo-request."`
		permanentArgs
	}
	forwardArgs struct {
		zoneArgs
		From     string `arg:"src" doc:"The port."`
		To       string `arg:"dest" doc:"The port to forward to."`
		Protocol string `arg:"proto='tcp'" doc:"The protocol."`
		Address  string `arg:"dstaddr=''" doc:"The address to forward to."`
		permanentArgs
		Masquerade bool `arg:"force_masquerade=False" doc:"When adding, also let the zone masquerade."`
	}
	definitionArgs struct {
		Service string `arg:"service" doc:"The service."`
	}
	servicePortArgs struct {
		definitionArgs
		Port string `arg:"port" doc:"The port, such as 80/tcp."`
	}
	protocolArgs struct {
		definitionArgs
		Protocol string `arg:"protocol" doc:"The protocol."`
	}
	restartArgs struct {
		Restart bool `arg:"restart=True" doc:"Then reload the firewall."`
	}
	newZoneArgs struct {
		Zone string `arg:"zone" doc:"The zone."`
		restartArgs
	}
	newServiceArgs struct {
		Name string `arg:"name" doc:"The service."`
		restartArgs
	}
)

func (a definitionArgs) options(option string) []string {
	return []string{"--permanent", "--service=" + a.Service, option}
}

func (a permanentArgs) options(zone, option string) []string {
	return program.Options{option}.Switch("--permanent", a.Permanent).Value("--zone", zone)
}
