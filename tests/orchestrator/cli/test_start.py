"""What a command loads before its first verdict."""

import os

from lexmesh.cli.commands import MODULES
from support import lexmesh


def test_help_lists_every_command():
    listed = lexmesh("--help").stdout.partition("Commands:")[2]
    assert [line.split()[0] for line in listed.splitlines() if line[2:3].strip()] == list(MODULES)


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'entail'?" in lexmesh("ential").stderr


def test_a_verdict_by_rules_imports_neither_the_mesh_nor_the_model_nor_pint(client):
    pair = ("The trail is 3 km long.", "The trail is 3,000 m long.")
    assert client.entail(*pair).label == "ENTAILMENT"  # Fills the cache of units.
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    result = lexmesh("entail", *pair, "--judge", "rules", "--no-cache", env=environment)
    assert result.stdout.startswith("ENTAILMENT")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "spacy" in imported
    assert not imported & {"grpc", "zeroconf", "onnx", "tokenizers", "pint"}
