package network

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

func probes() []*minion.Function {
	return []*minion.Function{
		call.Declare("network.ping", "Performs an ICMP ping to a host, with the program `ping`.", ping),
		call.Declare("network.connect", "Tries a TCP connection to a port.", connect),
		call.Declare("network.get_route", "Returns the gateway, the interface and the source address for a destination.", getRoute),
	}
}

type pingArgs struct {
	Host    string      `arg:"host" doc:"The host."`
	Timeout value.Value `arg:"timeout=False" doc:"Seconds to wait for each answer."`
	AsBool  bool        `arg:"return_boolean=False" doc:"Return whether it answered, in place of the output."`
}

func ping(c *minion.Context, a *pingArgs) (value.Value, error) {
	argv := []string{"ping", "-c", "4"}
	if value.Truth(a.Timeout) {
		argv = append(argv, "-W", value.Str(a.Timeout))
	}
	result, err := process.Query(c.Host, process.Command{Argv: append(argv, "--", a.Host), MergeStderr: true})
	if a.AsBool {
		return value.Bool(result.Code == 0), err
	}
	return value.String(strings.TrimSpace(result.Stdout)), err
}

type connectArgs struct {
	Host    string           `arg:"host" doc:"The host."`
	Port    string           `arg:"port" doc:"The port."`
	Timeout float64          `arg:"timeout=5" doc:"Seconds to wait."`
	Family  string           `arg:"family=None" doc:"ipv4 or ipv6."`
	_       call.Unsupported `arg:"proto=tcp"`
}

func connect(c *minion.Context, a *connectArgs) (value.Value, error) {
	dialer := net.Dialer{Timeout: time.Duration(a.Timeout * float64(time.Second))}
	connection, failure := dialer.DialContext(c.Host.Context, "tcp"+strings.TrimPrefix(a.Family, "ipv"), net.JoinHostPort(a.Host, a.Port))
	result := value.NewDict().Set("result", value.Bool(failure == nil))
	if failure != nil {
		return result.Set("comment", value.String(fmt.Sprintf("Unable to connect to %s on tcp port %s: %v", a.Host, a.Port, failure))), nil
	}
	address, _, _ := net.SplitHostPort(connection.RemoteAddr().String())
	comment := fmt.Sprintf("Successfully connected to %s (%s) on tcp port %s", a.Host, address, a.Port)
	return result.Set("comment", value.String(comment)), connection.Close()
}

type routeArgs struct {
	Destination prefix `arg:"ip" doc:"The destination's address."`
}

func getRoute(c *minion.Context, a *routeArgs) (value.Value, error) {
	destination := a.Destination.Addr().String()
	answer, err := process.Output(process.Query(c.Host, process.Command{Argv: []string{"ip", "route", "get", destination}}))
	fields := strings.Fields(answer)
	after := func(word string) value.Value {
		if i := slices.Index(fields, word); i >= 0 && i+1 < len(fields) {
			return value.String(fields[i+1])
		}
		return value.None
	}
	return value.NewDict().Set("destination", value.String(destination)).
		Set("gateway", after("via")).Set("interface", after("dev")).Set("source", after("src")), err
}
