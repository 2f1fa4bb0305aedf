"""Where and how events are posted. Nothing here connects to anything but its own receiver."""

import asyncio
import ssl
from contextlib import closing
from datetime import timedelta
from ipaddress import ip_address, ip_network

import pytest
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from callmemory.errors import InvalidError
from callmemory.events.addresses import refusal
from callmemory.events.event import Event, EventType
from callmemory.events.sender import Sender
from callmemory.tenants.policy import EventsPolicy
from callmemory.values import new_id, now
from gateway.policy_file import read_policy, show_policy
from gateway.server import reserve
from tests.support.receiver import Receiver, new_secret

LOOPBACK = [ip_network("127.0.0.1/32")]
NOT_PUBLIC = """0.0.0.0 127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.100
    224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.1.2.3 ::10.1.2.3
    64:ff9b::10.1.2.3 2002:a01:203::1"""


async def send(receiver, networks=LOOPBACK, url=None):
    policy = EventsPolicy(url=url or receiver.policy["url"], secret=receiver.secret)
    event = Event(new_id(), "tenant", EventType.CONSENT_CHANGED, now(), now(), new_id())
    with closing(Sender(networks)) as sender:
        (failure,) = await sender.send(policy, [event])
    return failure


@pytest.fixture
async def receiver():
    async with Receiver() as receiver:
        yield receiver


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_only_public_addresses_are_allowed_by_default(address):
    assert refusal(ip_address(address), "https", ()) == "address_not_allowed"


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800:21f::1"])
def test_a_public_address_needs_tls(address):
    verdicts = [refusal(ip_address(address), scheme, ()) for scheme in ("https", "http")]
    assert verdicts == [None, "https_needed"]


def test_the_operators_networks_are_allowed_and_no_others():
    own = [ip_network("10.1.0.0/16")]
    verdicts = [refusal(ip_address(a), "http", own) for a in ("10.1.2.3", "10.2.0.1", "::1")]
    assert verdicts == [None, "address_not_allowed", "address_not_allowed"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
async def test_loopback_is_reached_only_if_it_is_allowed(receiver, host):
    url = receiver.policy["url"].replace("127.0.0.1", host)
    assert (await send(receiver, (), url), receiver.wire) == ("address_not_allowed", [])
    assert await send(receiver, LOOPBACK, url) is None


async def test_a_redirect_is_not_followed(receiver):
    async def redirect(_):
        return web.Response(status=307, headers={"Location": "/elsewhere"})

    receiver.answer = redirect
    assert (await send(receiver), len(receiver.wire)) == ("http_307", 1)


async def test_neither_a_late_answer_nor_an_endless_one_is_waited_for(receiver, monkeypatch):
    async def late(_):
        await asyncio.Event().wait()

    async def endless(request):
        await web.StreamResponse().prepare(request)
        await late(request)

    receiver.answer = endless
    assert await send(receiver) is None
    monkeypatch.setattr("callmemory.events.sender._ANSWER_SECONDS", 0.05)
    receiver.answer = late
    assert await send(receiver) == "timeout"


async def test_a_port_that_is_closed(receiver):
    with reserve("127.0.0.1", 0) as ours:
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/"
        assert await send(receiver, url=url) == "no_connection"


async def test_the_certificate_is_checked_against_the_urls_name(tmp_path, monkeypatch):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    day = timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now() - day, now() + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    file = tmp_path / "receiver.pem"
    file.write_bytes(
        certificate.public_bytes(pem) + key.private_bytes(pem, form, serialization.NoEncryption())
    )
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(file)

    async with Receiver(ssl=serving) as receiver:
        by_name = receiver.policy["url"].replace("127.0.0.1", "localhost")
        assert await send(receiver, url=by_name) == "no_connection"
        trusting = ssl.create_default_context(cafile=file)
        monkeypatch.setattr("callmemory.events.sender._tls", lambda: trusting)
        assert await send(receiver) == "no_connection"
        assert await send(receiver, url=by_name) is None
    (request,) = receiver.wire
    assert "'Host': 'localhost:" in request


def test_the_secret_is_never_shown_and_a_shown_policy_keeps_it(tmp_path):
    file, secret = tmp_path / "policy.yaml", new_secret()
    file.write_text(f"events:\n  url: https://crm.example/events\n  secret: {secret}\n")
    policy = read_policy(file, None)
    file.write_bytes(show_policy(policy))

    assert secret not in file.read_text() + repr(policy)
    assert read_policy(file, policy) == policy
    assert read_policy(file, None).events


@pytest.mark.parametrize(
    ("url", "secret", "fault"),
    [
        ("https://crm.example", "zqx" * 20, "events.secret: must be whsec_"),
        ("https://crm.example", "whsec_zqxzqxzq", "events.secret: must be whsec_"),
        ("https://crm.example", "whsec_" + "zqx-" * 12, "events.secret: must be whsec_"),
        ("https://ana:zqx@crm.example", new_secret(), "events.url: must hold no user name"),
        ("ftp://crm.example", new_secret(), "events.url: URL scheme"),
    ],
    ids=range(5),
)
def test_a_bad_section_is_explained_without_its_secret(tmp_path, url, secret, fault):
    (file := tmp_path / "policy.yaml").write_text(f"events: {{url: '{url}', secret: {secret}}}")
    with pytest.raises(InvalidError, match=fault) as refused:
        read_policy(file, None)
    assert "zqx" not in str(refused.value)
