"""Which IP addresses a stranger's link may lead to."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
_IPV4_COMPATIBLE = ip_network("::/96")


def is_public(address: str) -> bool:
    """False for loopback, private, link-local and other special addresses, however written."""
    parsed = ip_address(address.partition("%")[0])
    if isinstance(parsed, IPv6Address):
        if parsed.is_site_local:
            return False
        if parsed in _NAT64 or parsed in _IPV4_COMPATIBLE:
            parsed = IPv4Address(int(parsed) & 0xFFFF_FFFF)
        else:
            parsed = parsed.ipv4_mapped or parsed.sixtofour or parsed
    return parsed.is_global and not parsed.is_multicast


def is_private_literal(host: str) -> bool:
    """Whether a host is private on its face, so that no look-up is needed."""
    try:
        return not is_public(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
