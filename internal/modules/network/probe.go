package network

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func probes() []*minion.Function {
	neighbours := call.Declare("network.ip_neighs6", "Returns the IPv6 address of each hardware address that is known, with the program `ip`.", neighbours6)
	return []*minion.Function{
		neighbours, neighbours.Alias("network.ipneighs6"),
		call.Declare("network.dig", "Returns what the program `dig` prints for a name.", func(c *minion.Context, a *hostArgs) (value.Value, error) {
			output, err := a.ask(c, program.New("dig", "bind9-dnsutils"))
			return value.String(strings.TrimRight(output, "\n")), err
		}),
		call.Declare("network.traceroute", "Describes each hop to a host, with the program `traceroute`.", func(c *minion.Context, a *hostArgs) (value.Value, error) {
			output, err := a.ask(c, program.New("traceroute", "traceroute"))
			return hops(output), err
		}),
		call.Declare("network.ping", "Performs an ICMP ping to a host, with the program `ping`.", ping),
		call.Declare("network.connect", "Tries a connection to a port.", connect),
		call.Declare("network.get_bufsize", "Returns the sizes of an interface's rings, or nothing without the program `ethtool`.", bufferSizes),
		call.Declare("network.get_route", "Returns the gateway, the interface and the source address for a destination.", getRoute),
	}
}

type hostArgs struct {
	Host string `arg:"host" doc:"The host."`
}

func (a *hostArgs) ask(c *minion.Context, p program.Program) (string, error) {
	if err := program.Operands(a.Host); err != nil {
		return "", err
	}
	return p.Output(c.Host, a.Host)
}

// hops reads lines such as " 1  gate (10.0.0.1)  0.4 ms  0.3 ms *".
func hops(output string) *value.List {
	all := value.NewList()
	for _, line := range regexp.MustCompile(`(?m)^ *(\d+) [ *]*(?:(\S+) \((\S+)\)(.*))?$`).FindAllStringSubmatch(output, -1) {
		count, _ := value.ParseInt(line[1], 10) // The pattern saw to that.
		hop := value.NewDict().Set("count", count).Set("hostname", value.String(cmp.Or(line[2], "*")))
		if all.Append(hop); line[3] != "" {
			hop.Set("ip", value.String(line[3]))
		}
		for i, delay := range regexp.MustCompile(`([\d.]+) ms`).FindAllStringSubmatch(line[4], -1) {
			milliseconds, _ := strconv.ParseFloat(delay[1], 64) // The pattern saw to that.
			hop.Set("ms"+strconv.Itoa(i+1), value.Float(milliseconds))
		}
	}
	return all
}

func neighbours6(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	output, err := program.New("ip", "iproute2").Output(c.Host, "-6", "neighbour")
	known := value.NewDict()
	for _, entry := range regexp.MustCompile(`(?m)^(\S+) .*lladdr (\S+)`).FindAllStringSubmatch(output, -1) {
		known.Set(entry[2], value.String(entry[1]))
	}
	return known, err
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
	Host     string  `arg:"host" doc:"The host."`
	Port     string  `arg:"port" doc:"The port."`
	Timeout  float64 `arg:"timeout=5" doc:"Seconds to wait."`
	Family   string  `arg:"family=None" doc:"ipv4 or ipv6."`
	Protocol string  `arg:"proto=tcp" doc:"tcp, or udp, which counts only if an answer comes."`
}

func connect(c *minion.Context, a *connectArgs) (value.Value, error) {
	if a.Protocol != "udp" {
		a.Protocol = "tcp"
	}
	address, failure := a.reach(c.Host.Context)
	comment := fmt.Sprintf("Successfully connected to %s (%s) on %s port %s", a.Host, address, a.Protocol, a.Port)
	if failure != nil {
		comment = fmt.Sprintf("Unable to connect to %s on %s port %s: %v", a.Host, a.Protocol, a.Port, failure)
	}
	return value.NewDict().Set("result", value.Bool(failure == nil)).Set("comment", value.String(comment)), nil
}

func (a *connectArgs) reach(ctx context.Context) (address string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(a.Timeout, 5)*float64(time.Second)))
	defer cancel()
	connection, err := new(net.Dialer).DialContext(ctx, a.Protocol+strings.TrimPrefix(a.Family, "ipv"), net.JoinHostPort(a.Host, a.Port))
	if err != nil {
		return "", err
	}
	defer connection.Close()
	if address, _, _ = net.SplitHostPort(connection.RemoteAddr().String()); a.Protocol == "tcp" {
		return address, nil
	}
	context.AfterFunc(ctx, func() { _ = connection.SetDeadline(time.Now()) })
	if _, err = connection.Write([]byte("pinch")); err == nil {
		_, err = connection.Read(make([]byte, 1))
	}
	return address, err
}

func bufferSizes(c *minion.Context, a *interfaceArgs) (value.Value, error) {
	ethtool, sizes := program.New("ethtool", "ethtool"), value.NewDict()
	if err := program.Operands(a.Name); err != nil || ethtool.Check() != nil {
		return sizes, err
	}
	ran, err := ethtool.Query(c.Host, "-g", a.Name)
	maximums, current, _ := strings.Cut(ran.Stdout, "settings:\n")
	for _, part := range [][2]string{{maximums, "-max"}, {current, ""}} {
		for _, size := range regexp.MustCompile(`(?m)^(.+):[ \t]+(\d+)$`).FindAllStringSubmatch(part[0], -1) {
			number, _ := value.ParseInt(size[2], 10) // The pattern saw to that.
			sizes.Set(strings.ReplaceAll(strings.ToLower(size[1]), " ", "-")+part[1], number)
		}
	}
	if sizes.Len() == 0 {
		return sizes.Set("result", value.False).Set("comment", value.String(strings.TrimSpace(ran.Stderr+ran.Stdout))), err
	}
	return sizes.Set("result", value.True), err
}

type routeArgs struct {
	Destination prefix `arg:"ip" doc:"The address."`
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
