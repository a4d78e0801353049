import itertools
import os
import socket
import time
from functools import partial

import pytest
from distributed import Client, futures_of
from servers import LOOPBACK, dask_cluster

from noticeable import InputError
from noticeable.support import cluster as clusters
from noticeable.support.cluster import task_runner
from noticeable.support.fetch import fetch
from noticeable.support.parallel import available_cores


def test_items_are_taken_only_as_there_is_room():
    items = itertools.count()
    with task_runner(None) as run:
        assert len(set(itertools.islice(run(abs, items), 50))) == 50
    assert next(items) <= 50 + 3 * available_cores()


async def gather_and_hear_of_a_loss(client, futures, gather=Client._gather, **options):
    """As when a worker dies just after handing over its result."""
    result = await gather(client, futures, **options)
    for future in futures_of(futures):
        client._handle_lost_data(future.key)
    return result


def test_a_cluster_gives_results_and_errors_and_names_its_own_faults(cluster, monkeypatch):
    with task_runner(cluster.address) as run:
        assert sorted(run(partial(pow, 2), [3, 3, *range(20)])) == sorted([8, 8, *(2**n for n in range(20))])
        with pytest.raises(InputError, match=r"^absent\.png: there is no such file"):
            list(run(fetch, ["absent.png"]))

        with monkeypatch.context() as changed:
            changed.setattr(Client, "_gather", gather_and_hear_of_a_loss)
            assert list(run(abs, [-1])) == [1]

        with monkeypatch.context() as changed:
            changed.setattr(clusters, "_version", lambda: "99")
            with pytest.raises(InputError, match=r"a worker has Noticeable 0.*Install 99"):
                list(run(abs, [1]))
            with pytest.raises(InputError, match=r"the worker tcp.* has Noticeable 0"):
                task_runner(cluster.address).__enter__()

        monkeypatch.setattr(clusters, "NEXT_WORKER_SECONDS", 0.2)
        with pytest.raises(InputError, match="no workers"):
            list(run(os._exit, [1]))


def test_a_scheduler_without_workers_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "FIRST_WORKER_SECONDS", 0.2)
    with (
        dask_cluster(tmp_path, workers=0) as idle,
        pytest.raises(InputError, match=r"no workers.*dask worker"),
    ):
        task_runner(idle.address).__enter__()


def test_a_lost_scheduler_is_named(tmp_path):
    with dask_cluster(tmp_path, workers=1) as small, task_runner(small.address) as run:
        results = run(time.sleep, [0.01] * 1000)
        next(results)
        small.scheduler.kill()
        with pytest.raises(InputError, match="the scheduler was lost"):
            list(results)


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            task_runner(f"tcp://{LOOPBACK}:{closed.getsockname()[1]}").__enter__()


def test_an_address_without_a_port_is_named():
    with pytest.raises(InputError, match="missing port"):
        task_runner(LOOPBACK).__enter__()
