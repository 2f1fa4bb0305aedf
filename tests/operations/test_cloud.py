"""TLS and keys as Temporal Cloud asks for them, through a front on loopback."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from callmemory.errors import SetupError
from callmemory.settings import Settings
from workers.connection import connect
from workers.worker import connect_when_up

API_KEY = "temporal-key"
PEM = serialization.Encoding.PEM


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    """An authority, and a certificate from it that serves both ends."""
    folder, now = tmp_path_factory.mktemp("pki"), datetime.now(UTC)
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("ca", "localhost")}
    for name, key in keys.items():
        certificate = (
            x509.CertificateBuilder(
                issuer_name=x509.Name.from_rfc4514_string("CN=ca"),
                subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
                public_key=key.public_key(),
                serial_number=x509.random_serial_number(),
                not_valid_before=now - timedelta(days=1),
                not_valid_after=now + timedelta(days=1),
            )
            .add_extension(x509.BasicConstraints(name == "ca", None), critical=True)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
            .sign(keys["ca"], hashes.SHA256())
        )
        (folder / f"{name}.pem").write_bytes(certificate.public_bytes(PEM))
        (folder / f"{name}.key").write_bytes(
            key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )
    return folder


class Relay(grpc.GenericRpcHandler):
    def __init__(self, channel):
        self._channel = channel
        self.headers = {}
        self.refuses = lambda _method: False

    def service(self, call):
        async def relay(request, context):
            if self.refuses(call.method):
                await context.abort(grpc.StatusCode.UNAUTHENTICATED, "Bad key")
            self.headers = dict(call.invocation_metadata)
            return await self._channel.unary_unary(call.method)(request)

        return grpc.unary_unary_rpc_method_handler(relay)


@pytest.fixture
def front(pki, temporal_server):
    @asynccontextmanager
    async def front(*, mutual):
        own = ((pki / "localhost.key").read_bytes(), (pki / "localhost.pem").read_bytes())
        trusted = (pki / "ca.pem").read_bytes() if mutual else None
        async with grpc.aio.insecure_channel(temporal_server.address) as channel:
            server = grpc.aio.server(handlers=[relay := Relay(channel)])
            port = server.add_secure_port(
                "127.0.0.1:0", grpc.ssl_server_credentials([own], trusted, mutual)
            )
            await server.start()
            try:
                yield f"localhost:{port}", relay
            finally:
                await server.stop(None)

    return front


async def count(**settings):
    client = await connect(Settings(**settings))
    return (await client.count_workflows("Phase = 'none'")).count


async def test_an_api_key_goes_with_the_namespace_over_verified_tls(front, pki):
    async with front(mutual=False) as (address, relay):
        cloud = {"temporal_address": address, "temporal_api_key": API_KEY}
        with pytest.raises(RuntimeError, match="UnknownIssuer"):
            await count(**cloud)
        assert relay.headers == {}

        assert await count(**cloud, temporal_tls_ca=pki / "ca.pem") == 0

    assert relay.headers["authorization"] == f"Bearer {API_KEY}"
    assert relay.headers["temporal-namespace"] == "default"


async def test_a_client_certificate_is_presented(front, pki):
    async with front(mutual=True) as (address, _):
        settings = {
            "temporal_address": address,
            "temporal_tls_ca": pki / "ca.pem",
            "temporal_tls_cert": pki / "localhost.pem",
        }
        with pytest.raises(SetupError, match="TLS_KEY"):
            await count(**settings)

        assert await count(**settings, temporal_tls_key=pki / "localhost.key") == 0


@pytest.mark.parametrize("still_answered", [(), ("GetSystemInfo",)])
async def test_a_worker_names_a_refused_key(front, pki, still_answered):
    async with front(mutual=False) as (address, relay):
        relay.refuses = lambda method: not method.endswith(still_answered)
        settings = Settings(
            temporal_address=address, temporal_api_key=API_KEY, temporal_tls_ca=pki / "ca.pem"
        )
        with pytest.raises(SetupError, match="CALLMEMORY_TEMPORAL_API_KEY"):
            await connect_when_up(settings)


async def test_a_worker_names_a_missing_namespace(temporal_server):
    settings = Settings(temporal_address=temporal_server.address, temporal_namespace="defualt")
    with pytest.raises(SetupError, match="There is no namespace defualt"):
        await connect_when_up(settings)
