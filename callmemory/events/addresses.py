"""Where the service will post. A tenant chooses the URL, so it must not open our own network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

Network = IPv4Network | IPv6Network

# `is_global` passes these in some versions of Python: protocol assignments, 6to4 and site-local.
_NOT_PUBLIC = (IPv4Network("192.0.0.0/24"), IPv6Network("2002::/16"), IPv6Network("fec0::/10"))


def refusal(address: IPv4Address | IPv6Address, scheme: str, own: Iterable[Network]) -> str | None:
    """Why not, as a code. The operator's `own` networks may be private, and need no TLS."""
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if any(address in network for network in own):
        return None
    is_special = address.is_multicast or address.is_reserved
    if is_special or not address.is_global or any(address in network for network in _NOT_PUBLIC):
        return "address_not_allowed"
    return None if scheme == "https" else "https_needed"
