import json
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

import poise
from control_tasks import cart_pole_expert, cart_pole_view
from poise._executors import in_order
from poise.cli import main
from poise.cli.executor import opened

SMALL = {"rounds": 2, "episodes": 3, "horizon": 60}


def figures(executor, env="CartPole-v1", expert=cart_pole_expert, **options):
    result = poise.imitate(env, expert, cart_pole_view, executor=executor, **SMALL, **options)
    return result.x.tobytes(), result.reward, result.dynamic_regret.interval, result.expert_queries


def played(capsys, problem, *arguments):
    common = ["--noise=0.5", "--rounds=50", "--seeds=3", "--json"]
    assert main(["play", str(problem), *common, *arguments]) == 0
    (runs,) = json.loads(capsys.readouterr().out)["runs"].values()
    return [run | {"seconds": 0} for run in runs]


@pytest.mark.parametrize("options", [{}, {"policy": "softmax"}, {"method": "aggrevate"}])
def test_threads_give_the_serial_bits_and_share_no_environment(options):
    with ThreadPoolExecutor(3) as pool:
        for env in (gymnasium.make("CartPole-v1"), gymnasium.make_vec("CartPole-v1", 2)):
            assert figures(pool, env, **options) == figures(None, env, **options)


def test_a_linear_policy_gets_back_only_sufficient_statistics():
    sizes = set()

    class Measuring(ThreadPoolExecutor):
        def submit(self, work, task):
            future = super().submit(work, task)
            sizes.update(log[-1].size for log in future.result())
            return future

    with Measuring(1) as pool:
        figures(pool)
    assert sizes == {3 * (3 + 2 + 1) + 1}


def test_processes_give_the_serial_bits_and_explain_what_they_cannot_be_sent():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert figures(pool) == figures(None)
        with pytest.raises(ValueError, match="top of a module"):
            figures(pool, expert=lambda observation: 0)


def test_left_over_tasks_are_cancelled_but_never_the_last_that_a_pool_gets():
    futures, release = [], threading.Event()

    class Recording(ThreadPoolExecutor):
        def submit(self, *task):
            futures.append(super().submit(*task))
            return futures[-1]

    with Recording(1) as pool:
        assert list(in_order(pool, release.wait, [5, 5, 5], stopped=lambda: True)) == []
        release.set()
    assert futures[1].cancelled() and futures[2].cancelled() and not futures[-1].cancelled()


def test_the_commands_processes_end_at_once_and_quietly_with_tasks_left_over():
    threads = set(threading.enumerate())
    with opened("1") as pool:
        assert list(in_order(pool, time.sleep, [60] * 10, stopped=lambda: True)) == []
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)  # pytest fails a test in which a thread raises
    assert not multiprocessing.active_children()


def test_the_seeds_of_play_run_on_any_executor(capsys, tmp_path):
    (path := tmp_path / "problem.py").write_text(
        "import poise\nproblem = poise.VariationalInequality(poise.Ball(2), lambda x: x - 0.1)\n"
    )
    serial = played(capsys, path)
    assert played(capsys, path, "--executor=1") == serial
    assert played(capsys, path, "--executor=concurrent.futures:ThreadPoolExecutor") == serial
    for spec in ("0", "nothing:Here", "builtins:list"):
        assert main(["play", "rotation", "--executor", spec]) == 2


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_gives_the_serial_bits_also_after_a_worker_is_killed(capsys, tmp_path):
    from distributed import Client, LocalCluster

    mark = tmp_path / "killed"

    def expert(observation):
        # The first worker to see the pole lean this far dies in the middle of its episode.
        if abs(observation[2]) > 0.02 and multiprocessing.parent_process():
            try:
                mark.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
        return int(observation @ np.array([1, 2, 20, 4]) > 0)

    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    quiet = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local, **quiet) as cluster,
        Client(cluster) as client,
    ):
        assert figures(client, expert=expert) == figures(None, expert=expert)
        assert mark.exists()
        assert figures(client.get_executor()) == figures(None)
        fits = [poise.fitted_q("CartPole-v1", abs, episodes=4, executor=e) for e in (client, None)]
        assert fits[0].x.tobytes() == fits[1].x.tobytes()
        remote = played(capsys, "contraction", "--executor", cluster.scheduler_address)
        assert remote == played(capsys, "contraction")
