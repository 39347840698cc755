"""Whose program is at the other end of a loopback connection. The system knows, so a lone user is asked nothing."""

import ipaddress
import os
import platform
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

End = Sequence[Any]  # an address and a port

READINGS = 3  # a list of sockets can skip one while others open and close

_last_visitor = 0  # the process that was found last; it is usually the browser again


def is_own(client: End, server: End) -> bool:
    """Whether the connection was made under the account that this process runs as."""
    ends = _plain(client), _plain(server)
    find = _in_socket_table if sys.platform == "linux" else _among_own_processes
    return any(find(*ends) for _ in range(READINGS))


def _plain(end: End) -> tuple[str, int]:
    address = ipaddress.ip_address(end[0])
    return str(getattr(address, "ipv4_mapped", None) or address), end[1]


def _in_socket_table(client: End, server: End) -> bool:
    """Linux lists each socket's owner, even for a sandboxed browser whose process cannot be looked into."""
    # Under WSL, a browser on Windows arrives through a relay that runs as root.
    owners = {os.geteuid(), 0} if "microsoft" in platform.release().lower() else {os.geteuid()}
    for table in Path("/proc/net").glob("tcp*"):
        for line in table.read_text().splitlines():
            if f":{client[1]:04X} " in line:
                _, local, remote, _, _, _, _, owner, _, inode, *_ = line.split()
                # A socket that its program has closed has no inode, and is listed as root's.
                if (_decoded(local), _decoded(remote)) == (client, server) and inode != "0":
                    return int(owner) in owners
    return False


def _decoded(end: str) -> tuple[str, int]:
    """The table writes an address as 32-bit words in the machine's byte order."""
    digits, port = end.split(":")
    words = (int(digits[start : start + 8], 16).to_bytes(4, sys.byteorder) for start in range(0, len(digits), 8))
    return _plain((b"".join(words), int(port, 16)))


def _among_own_processes(client: End, server: End) -> bool:
    """On macOS and Windows, an account can list the connections of its own processes."""
    global _last_visitor
    account = psutil.Process().username()
    for pid in sorted(psutil.pids(), key=lambda pid: pid != _last_visitor):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.username() == account and any(
                each.raddr and (_plain(each.laddr), _plain(each.raddr)) == (client, server)
                for each in process.net_connections("tcp")
            ):
                _last_visitor = pid
                return True
    return False
