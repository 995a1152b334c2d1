"""A real Ray cluster on this machine: a head that does no work, and nodes with one CPU each."""

import os
import socket
import tempfile
from contextlib import contextmanager


def has_only_loopback():
    return [name for _, name in socket.if_nameindex() if not name.startswith(("tunl", "sit", "ip6tnl", "gre"))] == [
        "lo"
    ]


@contextmanager
def ray_cluster(workers):
    assert has_only_loopback(), "run this through .ci/loopback-only"
    os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    from ray.cluster_utils import Cluster

    node = {"node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20}
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        os.environ["RAY_TMPDIR"] = folder
        cluster = Cluster(True, head_node_args={**node, "num_cpus": 0, "include_dashboard": False})
        try:
            cluster.folder = folder
            cluster.workers = [cluster.add_node(num_cpus=1, **node) for _ in range(workers)]
            yield cluster
        finally:
            cluster.shutdown()
