"""Several languages on one mesh."""

import os

import pytest

from lexmesh import Client, Failure, InputError, Pair
from lexmesh.nodes import serving
from lexmesh.settings import Settings
from lexmesh_services.runtime.registry import CONTRACTS
from support import address_of, lexmesh, mesh_name, server_process

BASIC = [name for name, contract in CONTRACTS.items() if contract.is_basic and name != "neural"]
COMPLEX = [name for name, contract in CONTRACTS.items() if not contract.is_basic]
PAIRS = {
    "ro": Pair("Ana a cumpărat o mașină.", "Ana a cumpărat un automobil.", lang="ro"),
    "en": Pair("Ann bought a car.", "Ann bought an automobile.", lang="en"),
    "zh": Pair("医生检查了病人。", "大夫检查了病人。", lang="zh"),
}


@pytest.fixture(scope="module")
def servers():
    """A resource server for each of two languages, unknown to each other."""
    with (
        serving(Settings(lang="ro", mdns=False), BASIC) as romanian,
        serving(Settings(lang="en", mdns=False), BASIC) as english,
    ):
        yield {"ro": romanian.address, "en": english.address}


@pytest.fixture
def no_data(tmp_path):
    yield {**os.environ, "LEXMESH_CACHE": str(tmp_path / "cache")}
    assert not list((tmp_path / "cache").glob("*/[!.]*"))


def test_a_command_with_no_data_changes_language_by_pointing_at_another_server(servers, no_data):
    for lang, address in servers.items():
        uses = [f"--use={name}={address}" for name in BASIC]
        result = lexmesh("entail", *PAIRS[lang][:2], "--lang", lang, "--judge", "rules", *uses, env=no_data)
        assert result.stdout.startswith("ENTAILMENT"), result.stderr


def test_one_languages_parser_is_not_mixed_with_anothers_synonyms(servers):
    use = {"parser": servers["ro"], "synonyms": servers["en"]}
    with (
        Client(lang="ro", judge="rules", use=use, allow_degraded=True) as client,
        pytest.raises(InputError, match=r"synonyms service holds data for 'en'.* 'ro'.* wrong verdicts"),
    ):
        client.entail(*PAIRS["ro"][:2])


def test_a_judging_node_with_no_data_routes_each_pair_to_a_server_of_its_language(client, no_data):
    mesh, pairs = mesh_name(), [*PAIRS.values(), PAIRS["ro"]]
    with (
        server_process(*BASIC, "--lang", "ro,zh", "--mesh", mesh) as both,
        serving(Settings(mesh=mesh), BASIC),
        server_process(*COMPLEX, "--judge", "rules", "--mesh", mesh, "--peer", address_of(both), env=no_data) as judge,
        Client(mesh=mesh, peer=[address_of(judge)]) as caller,
    ):
        assert list(caller.batch(pairs)) == list(client.batch(pairs))
        notes = {(one.service, one.language): one.note for one in caller.services()}
    assert notes["lemmatizer", "zh"].startswith("No data")
    assert notes["lemmatizer", "ro"] == notes["synonyms", "zh"] == ""


def test_two_labs_servers_judge_a_mixed_pair_for_a_third_that_holds_no_data(client, no_data):
    mesh = mesh_name()
    mixed = Pair("Ana a cumpărat un câine și două pisici în 2019.", "Ana bought a dog.")
    unserved = Pair("Die Regierung hat das Gesetz verabschiedet.", "Das Gesetz wurde verabschiedet.")
    with (
        server_process(*BASIC, "--lang", "ro", "--mesh", mesh) as romanian,
        server_process(*BASIC, "--mesh", mesh, "--peer", seed := address_of(romanian)) as english,
        server_process(
            *COMPLEX, "--judge", "rules", "--mesh", mesh, "--peer", seed, "--peer", address_of(english), env=no_data
        ) as judge,
        Client(mesh=mesh, peer=[address_of(judge)]) as caller,
    ):
        verdict, failure, plain = caller.batch([mixed, unserved, PAIRS["en"][:2]])
    assert verdict == client.entail(*mixed[:2])
    assert (verdict.label, verdict.languages, plain.label) == ("ENTAILMENT", ["en", "ro"], "ENTAILMENT")
    assert ("dog", "translation", "câine") in [(fact.term, fact.relation, fact.value) for fact in verdict.facts]
    assert isinstance(failure, Failure)
    assert "in German" in failure.error and "--lang de" in failure.error
