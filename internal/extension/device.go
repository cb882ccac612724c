package extension

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render"
)

// device is what a run under --proxyid manages, through a module of _proxy.
type device struct {
	// kind is the proxytype.
	kind string
	// life is that of the interpreter in which init was called, or 0 before.
	life atomic.Int64
}

// shutdownTime bounds a shutdown that follows a signal.
const shutdownTime = 5 * time.Second

// ExpectDevice makes the grains those of a proxy. Call it before they are first read.
func (t *Tree) ExpectDevice() { t.device = &device{} }

func (d *device) connected() bool { return d.life.Load() != 0 }

// disguise replaces the facts that describe this host and not the device.
func (*device) disguise(grains *value.Dict) {
	for name := range strings.FieldsSeq("os os_family osfullname osrelease kernel kernelrelease kernelversion") {
		grains.Set(name, value.String("proxy"))
	}
	grains.Set("osfinger", value.String("proxy-proxy")).Set("osrelease_info", value.Tuple{value.String("proxy")})
	grains.Set("osarch", grains.Get("cpuarch")).Set("mem_total", value.Int(0)).Set("locale_info", value.NewDict())
	for name := range strings.FieldsSeq("oscodename osmajorrelease lsb_distrib_id lsb_distrib_release lsb_distrib_codename init systemd " +
		"host localhost domain fqdn fqdn_ip4 fqdn_ip6 ipv4 ipv6 ip_interfaces ip4_interfaces ip6_interfaces " +
		"cpu_model cpu_flags num_cpus swap_total server_id") {
		grains.Set(name, nil).Delete(name) // Deleting a lazy grain would compute it.
	}
}

// Connect loads the proxytype that the pillar or the configuration names, and calls its init.
func (t *Tree) Connect(c *minion.Context) error {
	pillar, err := c.Pillar()
	if err != nil {
		return err
	}
	settings := c.Opts.Dict("proxy")
	if settings == nil {
		settings = pillar.Dict("proxy")
	}
	if t.device.kind = settings.Text("proxytype"); t.device.kind == "" {
		return fmt.Errorf("the pillar of '%s' has no 'proxy:' with a 'proxytype:' under it", c.Config.ID())
	}
	c.Opts.Set("proxy", settings)
	for _, needed := range []string{".init", ".shutdown"} {
		if err := t.Resolve(c, Proxies, t.device.kind+needed); err != nil {
			return err
		}
	}
	t.device.life.Store(-1)
	if err := t.reconnect(c); err != nil {
		return err
	}
	// The pillar may depend on the device's grains.
	defer c.ReloadPillar()
	return c.ReloadGrains()
}

// reconnect calls init once in each life of the interpreter.
func (t *Tree) reconnect(c *minion.Context) error {
	if t.device == nil || !t.device.connected() {
		return nil
	}
	if life := int64(t.python.Life()); t.device.life.Swap(life) == life {
		return nil
	}
	_, err := t.CallDevice(c, "init", call.Args{Positional: []value.Value{c.Opts}})
	if err != nil {
		return fmt.Errorf("%s.init failed: %w", t.device.kind, err)
	}
	return nil
}

// disconnect calls shutdown, however the run went. After a crash that takes a new interpreter, and so an init.
func (t *Tree) disconnect() error {
	if t.device == nil || !t.device.connected() {
		return nil
	}
	c := *t.loadingContext()
	if c.Host.Context.Err() != nil {
		var cancel func()
		c.Host = new(*c.Host)
		c.Host.Context, cancel = context.WithTimeout(context.WithoutCancel(c.Host.Context), shutdownTime)
		defer cancel()
	}
	if _, err := t.CallDevice(&c, "shutdown", call.Args{Positional: []value.Value{c.Opts}}); err != nil {
		return fmt.Errorf("%s.shutdown failed: %w", t.device.kind, err)
	}
	return nil
}

// CallDevice calls a function of the proxy module.
func (t *Tree) CallDevice(c *minion.Context, function string, args call.Args) (value.Value, error) {
	return t.Call(c, Proxies, t.device.kind+"."+function, args)
}

// deviceGrains returns the function that gives the device's grains, if it is to be called.
func (t *Tree) deviceGrains(k *caller) *function {
	if t.device == nil {
		return nil
	}
	ready, err := t.CallDevice(k.c, "initialized", call.Args{})
	if _, absent := errors.AsType[*call.NotFoundError](err); err != nil && !absent {
		k.c.Log.Errorf("%s.initialized failed: %v", t.device.kind, err)
	} else if err == nil && !value.Truth(ready) {
		k.c.Log.Warnf("%s.initialized is false, so the device has no grains of its own", t.device.kind)
	}
	if !value.Truth(ready) || k.c.Opts.Get("proxy_merge_grains_in_module") == value.Value(value.False) {
		return nil
	}
	return t.find(k.c, Proxies, t.device.kind+".grains", false)
}

// Proxy implements minion.Extensions.
func (t *Tree) Proxy(c *minion.Context) value.Value {
	if t.device == nil {
		return nil
	}
	return render.SaltVariable(proxyFunctions{t, c})
}

// proxyFunctions is the call.Caller of _proxy.
type proxyFunctions struct {
	tree *Tree
	c    *minion.Context
}

func (p proxyFunctions) Call(name string, args call.Args) (value.Value, error) {
	return p.tree.Call(p.c, Proxies, name, args)
}

func (p proxyFunctions) Resolve(name string) error { return p.tree.Resolve(p.c, Proxies, name) }
func (p proxyFunctions) Modules() []string         { return []string{p.tree.device.kind} }
func (p proxyFunctions) Names(module string) []string {
	return p.tree.names(p.c, Proxies, module, false)
}
