"""lexmesh-client, built from this checkout and installed alone in a new environment."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from lexmesh.nodes import serving
from lexmesh.settings import Settings
from support import EXAMPLES, ROOT, assert_refused, lexmesh

PAIR = ("Mira owns a beagle.", "Mira owns a dog.")


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "install", "--quiet"]
    subprocess.run([*pip, "--constraint", ROOT / "constraints.txt", ROOT / "client"], check=True, env=isolated())
    return folder


def isolated(**variables):
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables


def run(venv, program, *arguments, **variables):
    command = [venv / "bin" / program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=venv, env=isolated(**variables), check=False)


def test_both_distributions_have_one_version_and_the_same_floors():
    full, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"] for folder in (ROOT, ROOT / "client")
    )
    assert client["version"] == full["version"]
    assert set(client["dependencies"]) < set(full["dependencies"])


def test_the_mcp_server_names_the_extra_that_it_needs(venv):
    assert_refused(run(venv, "lexmesh", "mcp"), 2, "MCP SDK", "[mcp]")


def test_it_is_small_and_has_no_data(venv):
    files = [path for path in (venv / "lib").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 100e6
    assert not [path for path in files if path.name in ("pack.toml", "rules-en.json") or "numpy" in path.parts]


def test_it_joins_a_mesh_and_gets_verdicts_over_mutual_tls(venv, home, tmp_path):
    lexmesh("mesh", "init", "lab")
    lexmesh("mesh", "invite", "south", "--no-mdns", "-o", tmp_path / "south.invitation")
    south = {"LEXMESH_HOME": str(tmp_path / "south")}
    assert run(venv, "lexmesh", "mesh", "join", tmp_path / "south.invitation", **south).returncode == 0
    (tmp_path / "pairs.csv").write_text("text,hypothesis,备注\n" + ",".join(PAIR), "utf-8")
    with serving(Settings(mesh="lab", judge="rules", mdns=False)) as server:
        code = f"""
import asyncio
from lexmesh import AsyncClient, Client
settings = dict(mesh="lab", peer=["{server.address}"], mdns=False)
with Client(**settings) as client:
    print(client.entail(*{PAIR}).label, client.lookup("acronym", "EU")[0].relation, client.services()[0].healthy)
print(asyncio.run(AsyncClient(**settings).entail(*{PAIR})).label)
"""
        result = run(venv, "python", "-c", code, **south)
        assert result.stdout.split() == ["ENTAILMENT", "stands_for", "True", "ENTAILMENT"], result.stderr
        on_mesh = ("--mesh", "lab", "--peer", server.address, "--no-mdns")
        result = run(venv, "lexmesh", "batch", tmp_path / "pairs.csv", *on_mesh, **south)
        assert json.loads(result.stdout)["label"] == "ENTAILMENT"
        assert "Rewritten" in run(venv, "lexmesh", "transform", *PAIR, *on_mesh, **south).stdout
        result = run(venv, "lexmesh", "index", EXAMPLES / "data" / "notes", *on_mesh, **south)
        assert ("1 added" in result.stdout, "fleet.html needs the full lexmesh" in result.stderr) == (True, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ("entail", *PAIR),
        ("entail", *PAIR, "--html", "page.html"),
        ("batch", ROOT / "tests" / "data" / "probes-en.jsonl"),
        ("batch", "rte3-dev"),
        ("evaluate", "rte3-dev"),
        ("train", "rte3-dev"),
        ("lookup", "acronym", "EU"),
        ("index", ROOT / "README.md"),
        ("relations", PAIR[0], "{PERSON} owns {NAME}"),
        ("parse", PAIR[0]),
        ("serve",),
        ("resources", "list"),
        ("resources", "import", "acronyms", ROOT / "README.md"),
        ("resources", "mine", ROOT / "README.md"),
        ("resources", "pull", "ours.tsv"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_asked_to_work_embedded_it_says_what_to_install(venv, arguments):
    assert_refused(run(venv, "lexmesh", *arguments), 2, "only lexmesh-client is installed", "pip install .")
