"""The examples of a lab's own judge and resource: by entry point, and served by another program."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from lexmesh import Client, Label
from lexmesh_core.paths import cache_dir
from lexmesh_services.mesh.security.membership import Membership
from support import EXAMPLES, address_of, assert_refused, lexmesh, mesh_name, server_process

PAIR = ("Ana repaired the COPLAMS.", "Ana repaired the Cold Plasma Mass Spectrometer.")


def installed(folder, entry_points):
    """An environment in which the example is importable and has the metadata that pip would write."""
    metadata = folder / "lab_plugin-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: lab-plugin\nVersion: 1.0\n")
    sections = (f"[{group}]\n" + "".join(f"{n} = {v}\n" for n, v in own.items()) for group, own in entry_points.items())
    (metadata / "entry_points.txt").write_text("".join(sections))
    path = [str(folder), str(EXAMPLES / "plugin"), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(path)}


@pytest.fixture
def with_plugin(tmp_path, home):
    project = tomllib.loads((EXAMPLES / "plugin" / "pyproject.toml").read_text())["project"]
    yield installed(tmp_path, project["entry-points"])
    for store in (cache_dir() / "stores" / "en").glob("instruments-*"):
        store.unlink()


def test_a_judge_and_a_resource_plug_in_by_entry_point(with_plugin, tmp_path):
    assert_refused(lexmesh("entail", *PAIR, "--judge", "coverage", env=with_plugin), 2, "lexmesh train")
    rows = [
        {"text": f"Ana bought a {thing}.", "hypothesis": hypothesis, "label": label}
        for thing in ("car", "house", "boat", "lamp", "horse", "desk")
        for hypothesis, label in ((f"Ana bought a {thing}.", "YES"), ("Ion sang loudly.", "NO"))
    ]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert lexmesh("train", tmp_path / "pairs.jsonl", "--judge", "coverage", env=with_plugin).returncode == 0

    verdict = json.loads(lexmesh("entail", *PAIR, "--judge", "coverage", "--json", env=with_plugin).stdout)
    assert (verdict["judge"], verdict["label"]) == ("coverage", "ENTAILMENT")
    assert "The lab's instruments" in {one["fact"]["source"] for one in verdict["alignment"] if one["fact"]}
    listed = json.loads(lexmesh("resources", "list", "--json", env=with_plugin).stdout)
    assert [one["kind"] for one in listed if one["name"] == "instruments"] == ["plug-in"]


def test_building_replaces_a_store_that_cannot_be_opened(with_plugin):
    assert lexmesh("resources", "build", env=with_plugin).returncode == 0
    (store,) = cache_dir().glob("stores/en/instruments-*.db")
    store.write_bytes(b"")
    assert lexmesh("resources", "build", env=with_plugin).returncode == 0
    assert "Cold Plasma" in lexmesh("lookup", "acronym", "COPLAMS", env=with_plugin).stdout


def test_a_plugin_judge_that_declares_the_model_is_served_with_it(tmp_path, home):
    (tmp_path / "lab_model.py").write_text(
        "from lexmesh_services.judges.neural import NeuralJudge\nclass Ours(NeuralJudge):\n    name = 'ours'\n"
    )
    env, mesh = installed(tmp_path, {"lexmesh.judges": {"ours": "lab_model:Ours"}}), mesh_name()
    with (
        server_process("--judge", "ours", "--model", "xsmall", "--mesh", mesh, "--no-mdns", env=env) as server,
        Client(mesh=mesh, peer=[address_of(server)], mdns=False) as client,
    ):
        verdict = client.entail("Mira owns a beagle.", "Mira owns a dog.")
    assert (verdict.judge, verdict.label) == ("ours", Label.ENTAILMENT)


@pytest.mark.parametrize("target", ["lab_plugin:Missing", "lab_plugin:INSTRUMENTS"])
def test_a_broken_plugin_is_named(tmp_path, target):
    env = installed(tmp_path, {"lexmesh.judges": {"broken": target}})
    assert_refused(lexmesh("entail", *PAIR, "--judge", "broken", env=env), 1, "broken", "lab-plugin")


@pytest.fixture
def address(home):
    command = [sys.executable, EXAMPLES / "server" / "server.py", Membership.of("local").folder, "local"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.kill()


def test_another_program_can_serve_a_judge(address):
    with Client(use={"entailment": address}, judge="quotation", four_way=True) as client:
        verdict = client.entail("It rained and the match was put off.", "The match was put off.")
    assert (verdict.judge, verdict.label, verdict.relation) == ("quotation", Label.ENTAILMENT, "forward")


def test_another_program_can_serve_a_resource(address, client):
    assert client.entail(*reversed(PAIR)).label != Label.ENTAILMENT
    with Client(use={"acronyms": address}, judge="rules") as served:
        verdict = served.entail(*reversed(PAIR))
    assert verdict.label == Label.ENTAILMENT
    assert [fact.source for fact in verdict.facts] == ["the lab"]
