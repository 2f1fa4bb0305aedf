import socket

import psutil

from workers.embedded.ports import PortBlock


def ports_off_loopback(server):
    sockets = psutil.Process(server.pid).net_connections()
    listening = [each.laddr for each in sockets if not each.raddr]
    assert listening
    return {address.port for address in listening if address.ip != "127.0.0.1"}


def test_only_two_ports_of_weaviate_are_off_loopback(
    temporal_server, postgres_server, s3_server, weaviate_server
):
    for server in temporal_server, postgres_server, s3_server:
        assert ports_off_loopback(server) == set()
    settings = psutil.Process(weaviate_server.pid).environ()
    guarded = {int(settings["GRPC_PORT"]), int(settings["CLUSTER_DATA_BIND_PORT"])}
    assert ports_off_loopback(weaviate_server) == guarded


def test_blocks_do_not_overlap_though_no_server_has_bound_them():
    blocks = [PortBlock.claim_any() for _ in range(100)]
    ports = [port for block in blocks for port in block.ports]
    for block in blocks:
        block.release()
    assert len(set(ports)) == len(ports)


def test_a_block_with_a_port_in_use_is_not_free():
    block = PortBlock.claim_any()
    with socket.create_server(("127.0.0.1", block.ports[-1])):
        assert not block.is_free()
    assert block.is_free()
    block.release()
