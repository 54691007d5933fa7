import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import lexmesh_services
from lexmesh import Client, Pair
from lexmesh.io.datasets import read_whole
from lexmesh.nodes import serving
from lexmesh.settings import Settings
from lexmesh_core.contracts import ENTAILMENT, NEURAL
from lexmesh_protos.v1.entailment_pb2 import EntailRequest, EntailResponse
from lexmesh_services.judges.models import load_model, save_model, user_model_path
from lexmesh_services.runtime.cache import Cache
from lexmesh_services.runtime.cache_stores import KEPT_S, DiskStore, results_dir
from support import lexmesh

KERN = ("They kern the headline.", "They letterspace the headline.")
BEAGLE = ("Mira owns a beagle.", "Mira owns a dog.")


@pytest.fixture(autouse=True)
def _own_results(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXMESH_RESULTS", str(tmp_path / "results"))


def test_a_second_run_gives_the_same_verdicts_and_starts_no_service():
    pairs = [KERN, BEAGLE, KERN]
    with Client(model="xsmall", cache=False) as plain:
        expected = list(plain.batch(pairs))
    assert not results_dir().exists()
    with Client(model="xsmall") as first, Client(model="xsmall") as second:
        assert first.entail(*BEAGLE) == expected[1]
        assert list(first.batch(pairs)) == list(second.batch(pairs)) == expected
        assert not second._node._services
    assert [path.stat().st_mode & 0o777 for path in (results_dir(), *results_dir().iterdir())] == [0o700, 0o600]
    assert lexmesh("cache", "clear").returncode == 0
    assert not list(results_dir().iterdir())


def test_an_import_a_removal_and_training_each_take_effect_at_once(home, tmp_path):
    (tmp_path / "words.csv").write_text("kern,letterspace\n")
    with Client(judge="rules") as client:
        before = client.entail(*KERN)
        client.import_resource("synonyms", tmp_path / "words.csv", name="words")
        assert [fact.value for fact in client.entail(*KERN).facts]
        client.remove_resource("words")
        assert client.entail(*KERN) == before

        pairs = read_whole("rte3-dev")[:10]
        shipped = list(client.batch(pairs))
        save_model(user_model_path("rules", "en"), "rules", load_model("rules", "en") | {"entailment_threshold": 2})
        assert [one.label for one in client.batch(pairs)] != [one.label for one in shipped]


def test_model_scores_are_kept_apart_by_the_files_of_their_model(tmp_path):
    from lexmesh_services.basic.neural.engine.loading import prepared_model

    folder = shutil.copytree(prepared_model("xsmall").folder, tmp_path / "model", copy_function=os.symlink)

    def version():
        with Client(model=str(folder)) as client:
            return client._node.versions.of(NEURAL, "en")

    before = version()
    config = (folder / "config.json").read_text()
    (folder / "config.json").unlink()
    (folder / "config.json").write_text(config + " ")
    assert version() not in (before, None)


def test_editing_a_source_file_changes_the_version(tmp_path):
    copy = shutil.copytree(Path(lexmesh_services.__file__).parent, tmp_path / "lexmesh_services")
    command = [sys.executable, "-c", "from lexmesh_services.runtime.versions import *; print(code_version())"]
    before = subprocess.check_output(command, cwd=tmp_path)
    with (copy / "complex" / "fitness.py").open("a") as source:
        source.write("WEIGHT = 2\n")
    assert subprocess.check_output(command, cwd=tmp_path) != before


def test_a_server_keeps_text_in_memory_and_not_at_all_if_the_caller_says_so(home, tmp_path):
    (tmp_path / "words.csv").write_text("kern,letterspace\n")
    with (
        serving(Settings(judge="rules", mdns=False)) as server,
        Client(peer=server.addresses, mdns=False) as client,
        Client(peer=server.addresses, mdns=False, cache=False) as private,
    ):
        verdict = private.entail(*KERN)
        assert client.entail(*KERN) == private.entail(*KERN) == verdict
        assert server.node.cache.hits == 0
        assert client.entail(*KERN) == verdict
        assert server.node.cache.hits == 1
        assert client.evaluate([Pair(*KERN, label="YES")]).pairs_per_second > 0
        assert server.node.cache.hits == 1
        client.import_resource("synonyms", tmp_path / "words.csv", name="words")
        assert client.entail(*KERN).facts != verdict.facts
    assert not results_dir().exists()


def test_a_verdict_that_rests_on_another_process_is_not_kept(home, tmp_path):
    with (
        serving(Settings(mdns=False), ["synonyms"]) as server,
        Client(judge="rules", use={"synonyms": server.addresses[0]}) as client,
    ):
        client.entail(*BEAGLE)
        calls = server.node.describe().services[0].load.requests
        client.entail(*BEAGLE)
        assert server.node.describe().services[0].load.requests == 2 * calls > 0


@pytest.mark.parametrize(("degraded", "versions"), [(["synonyms"], "aaaa"), ([], "abaa")])
def test_neither_a_degraded_verdict_nor_one_made_across_an_import_is_kept(degraded, versions):
    cache, request = Cache(), EntailRequest(pairs=[{"text": "a", "hypothesis": "b"}])
    version = iter(versions).__next__
    cache.answer(ENTAILMENT, request, version, lambda _: EntailResponse(verdicts=[{"degraded": degraded}]))
    fresh = EntailResponse(verdicts=[{"judge": "fresh"}])
    assert cache.answer(ENTAILMENT, request, version, lambda _: fresh) == fresh


def entries(seed, count=100):
    chance = random.Random(seed)
    return {chance.randbytes(16): chance.randbytes(500) for _ in range(count)}


def test_the_file_stays_bounded_under_several_writers_and_keeps_the_newest():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: DiskStore(300_000).put(entries(seed)), range(40)))
    store = DiskStore(300_000)
    store.put(entries(40))
    assert store.path.stat().st_size < 400_000
    assert store.get([*entries(0), *entries(40)]) == entries(40)


@pytest.mark.parametrize("seed", range(20))
def test_a_damaged_file_gives_misses_and_never_a_wrong_value(seed):
    store, kept, chance = DiskStore(10**6), entries(0), random.Random(seed)
    store.put(kept)
    data = bytearray(store.path.read_bytes())
    start = chance.randrange(len(data)) if seed else 0
    data[start : start + 300] = chance.randbytes(300)
    store.path.write_bytes(data[:start] if seed % 5 == 4 else data)
    assert store.get(list(kept)).items() <= kept.items()
    for _ in range(2):  # The first may be what finds the damage.
        store.put(kept)
    assert store.get(list(kept)) == kept


def test_a_folder_that_cannot_be_trusted_is_not_used(tmp_path, capsys):
    results_dir().parent.mkdir()
    (tmp_path / "elsewhere").mkdir()
    results_dir().symlink_to(tmp_path / "elsewhere")
    DiskStore(10**6).put(entries(0))
    assert not list((tmp_path / "elsewhere").iterdir())
    assert "without the cache" in capsys.readouterr().err


def test_an_entry_expires_and_is_then_overwritten_as_is_an_older_versions_file(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXMESH_RESULTS", str(tmp_path))
    store, secret = DiskStore(10**6), random.Random(0).randbytes(200)  # It does not compress.
    store.put({b"old": secret})
    (older := results_dir() / "v1.db").write_bytes(secret)
    assert (store.get([b"old"]), older.exists()) == ({b"old": secret}, True)
    assert secret in store.path.read_bytes()

    later = time.time() + KEPT_S + 1
    monkeypatch.setattr(time, "time", lambda: later)
    store.put({b"new": b"text"})
    assert store.get([b"old", b"new"]) == {b"new": b"text"}
    assert not any(secret in path.read_bytes() for path in results_dir().iterdir())


def test_clearing_leaves_nothing_for_a_process_that_has_the_file_open(tmp_path, monkeypatch):
    for variable in ("LEXMESH_RESULTS", "LEXMESH_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (store := DiskStore(10**6)).put({b"key": b"text"})
    (tmp_path / "wikipedia-api").mkdir()
    (tmp_path / "wikipedia-api" / "en-site.db").write_text("Velmora")
    with store.path.open("rb") as held:
        assert lexmesh("cache", "clear").returncode == 0
        assert held.read() == b""
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
