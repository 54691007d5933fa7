"""Jobs on a Dask cluster of separate processes, on loopback, with TLS."""

import dataclasses
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace
from unittest import mock

import distributed
import psutil
import pytest
import trustme

from lexmesh import Client, Cluster, InputError, LexmeshError, UnavailableError
from support import wait_until


def credentials(folder):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "own.pem")
    return {
        "tls_ca_file": str(folder / "ca.pem"),
        "tls_cert": str(folder / "own.pem"),
        "tls_key": str(folder / "own.pem"),
    }


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    files = credentials(folder)
    shared = [f"--{name.replace('_', '-')}={path}" for name, path in files.items()]
    shared += ["--protocol=tls", "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    shared += [f"--scheduler-file={folder / 'scheduler.json'}"]
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", "dask", *arguments, *shared], cwd=folder)
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port=0")
        workers = {name: start("worker", "--no-nanny", "--nthreads=1", f"--name={name}") for name in ("slow", "other")}
        security = distributed.Security(tls_ca_file=files["tls_ca_file"], tls_client_cert=files["tls_cert"])
        control = distributed.Client(scheduler_file=str(folder / "scheduler.json"), security=security, timeout=120)
        stack.enter_context(control)
        control.wait_for_workers(2, timeout=120)
        sockets = [
            one for child in (scheduler, *workers.values()) for one in psutil.Process(child.pid).net_connections()
        ]
        assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
        addresses = {about["name"]: address for address, about in control.scheduler_info()["workers"].items()}
        yield SimpleNamespace(
            cluster=Cluster(control.scheduler.address, **files),
            workers=workers,
            run=lambda name, function: control.run(function, workers=[addresses[name]])[addresses[name]],
        )


def finished(dask, name):
    return dask.run(name, lambda dask_worker: dask_worker.state.executed_count)


def delay(dask, name, seconds):
    def install():
        from lexmesh.jobs import cluster, workers

        cluster.judge_batch = lambda *task: time.sleep(seconds()) or workers.judge_batch(*task)

    dask.run(name, install)


def test_others_take_the_share_of_a_slow_worker(dask, job, client, tmp_path):
    def until_the_other_has_done_eight(flag=tmp_path / "go"):
        while not flag.exists():
            time.sleep(0.05)
        return 0

    delay(dask, "slow", until_the_other_has_done_eight)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(client.batch_file, job[0], tmp_path / "out", workers=dask.cluster)
        try:
            wait_until(lambda: finished(dask, "other") >= 8 or running.done(), 180)  # Of twelve.
        finally:
            (tmp_path / "go").touch()
        running.result()
    assert (tmp_path / "out").read_bytes() == job[1]


def test_answers_are_checked_on_the_cluster_as_in_one_process(dask, answers_job, client, tmp_path):
    client.check_file(answers_job[0], tmp_path / "out", workers=dask.cluster)
    assert (tmp_path / "out").read_bytes() == answers_job[1]
    for name in dask.workers:  # The rules judge needs no model.
        assert not dask.run(name, lambda: "lexmesh_services.basic.neural.service" in sys.modules)


def test_a_worker_that_lacks_an_import_is_not_let_judge(dask, job, home, tmp_path):
    (tmp_path / "words.csv").write_text("tractor,animal\n")
    with Client(judge="rules") as client:
        client.import_resource("synonyms", tmp_path / "words.csv", name="words")
        with pytest.raises(LexmeshError, match="the import words"):
            client.batch_file(job[0], tmp_path / "out", workers=dask.cluster)


@pytest.mark.parametrize(
    ("target", "value", "words"),
    [
        ("lexmesh.jobs.versions.source_version", "edited", "code of lexmesh"),
        ("lexmesh.jobs.versions.load_pack", SimpleNamespace(version="edited"), "language pack"),
        ("lexmesh_services.basic.parser.service.Parser.resources", [], "parser service"),
        ("lexmesh.jobs.versions.library_versions", {}, "the library"),
    ],
    ids=["code", "pack", "model", "library"],
)
def test_workers_that_differ_are_not_mixed(dask, job, client, tmp_path, target, value, words):
    def edit(dask_worker):
        dask_worker.patch = mock.patch(target, return_value=value)
        dask_worker.patch.start()

    dask.run("other", edit)
    try:
        with pytest.raises(LexmeshError, match=f"other verdicts.*{words}"):
            client.batch_file(job[0], tmp_path / "out", workers=dask.cluster)
    finally:
        dask.run("other", lambda dask_worker: dask_worker.patch.stop())
    assert not (tmp_path / "out").exists()


def test_a_stranger_is_kept_out(dask, job, client, tmp_path):
    with pytest.raises(UnavailableError, match="certificates"):
        client.batch_file(job[0], tmp_path / "out", workers=dataclasses.replace(dask.cluster, **credentials(tmp_path)))


def listening():
    return {one.laddr for one in psutil.Process().net_connections() if one.status == "LISTEN"}


def test_killing_a_worker_loses_nothing(dask, job, client, tmp_path):
    of_other_tests = listening()
    delay(dask, "slow", lambda: (tmp_path / "busy").touch() or 600)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(client.batch_file, job[0], tmp_path / "out", workers=dask.cluster)
        try:
            wait_until((tmp_path / "busy").exists, 60)
            assert listening() <= of_other_tests
        finally:
            dask.workers["slow"].kill()
        running.result()
    assert (tmp_path / "out").read_bytes() == job[1]


def test_text_goes_beyond_loopback_only_with_tls(job, client, tmp_path, monkeypatch):
    monkeypatch.setattr(distributed, "Client", None)  # So that nothing could be dialled.
    for address in ("tcp://scheduler.invalid:8786", "scheduler.invalid:8786"):
        with pytest.raises(InputError, match="unencrypted"):
            client.batch_file(job[0], tmp_path / "out", workers=Cluster(address))
    assert not list(tmp_path.iterdir())
