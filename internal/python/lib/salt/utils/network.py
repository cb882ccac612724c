"""The host's addresses, through pinch's network functions."""

from __future__ import annotations

import ipaddress

from pinch_host.functions import built_in

interfaces = built_in("modules", "network.interfaces", "")
interface = built_in("modules", "network.interface", "")
interface_ip = built_in("modules", "network.interface_ip", "")
hw_addr = built_in("modules", "network.hw_addr", "")
subnets = built_in("modules", "network.subnets", "")
subnets6 = built_in("modules", "network.subnets6", "")
get_fqhostname = built_in("modules", "network.get_fqdn", "")


def ip_addrs(interface: object = None, include_loopback: bool = False) -> list[str]:
    return list(built_in("modules", "network.ip_addrs", "")(interface, include_loopback))


def ip_addrs6(interface: object = None, include_loopback: bool = False) -> list[str]:
    return list(built_in("modules", "network.ip_addrs6", "")(interface, include_loopback))


def calc_net(ipaddr: str, netmask: object = None) -> str:
    return str(built_in("modules", "network.calc_net", "")(ipaddr, netmask))


def in_subnet(cidr: str, addr: str | list[str] | None = None) -> bool:
    """With no addr, it asks about the host's own addresses."""
    if addr is None:
        return bool(built_in("modules", "network.in_subnet", "")(cidr))
    return any(built_in("modules", "network.ip_in_subnet", "")(one, cidr) for one in ([addr] if isinstance(addr, str) else addr))


def _version(text: str) -> int:
    try:
        return ipaddress.ip_address(text).version
    except ValueError:
        return 0


def is_ipv4(ip_addr: str) -> bool:
    return _version(ip_addr) == 4


def is_ipv6(ip_addr: str) -> bool:
    return _version(ip_addr) == 6


def is_ip(ip_addr: str) -> bool:
    return _version(ip_addr) != 0
