"""These tests only classify IP addresses, and never connect to one."""

import pytest

from inspect_widesearch import InputError
from inspect_widesearch.web.guard import ALLOW_PRIVATE, may_reach
from inspect_widesearch.web.networks import allowed_networks


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1"),
        *("198.18.0.1", "192.0.0.100", "224.0.0.1", "::1", "fd00::1", "fe80::1%eth0", "::ffff:10.1.2.3"),
        *("64:ff9b::a01:203", "2002:a01:203::"),
    ],
)
def test_an_address_that_is_not_public_is_out_of_reach(address):
    assert not may_reach(address, [])


def test_the_override_opens_only_the_networks_that_it_names(monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "198.18.0.0/15, fd00::/8")
    reached = ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822", "198.19.2.3", "fd00::1"]
    assert [a for a in [*reached, "10.1.2.3", "::1"] if may_reach(a, allowed_networks())] == reached
    monkeypatch.setenv(ALLOW_PRIVATE, "0")
    assert allowed_networks() == []
    monkeypatch.setenv(ALLOW_PRIVATE, "my proxy")
    with pytest.raises(InputError, match="Give networks, such as"):
        allowed_networks()
