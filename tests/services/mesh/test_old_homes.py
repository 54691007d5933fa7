"""What earlier releases wrote still works. tests/data/README.md describes the files."""

import tarfile

import pytest

from labs import Lab, meanings
from lexmesh import Client, UnavailableError
from lexmesh_services.mesh.security import admin
from support import DATA


@pytest.fixture(params=["12fa215", "800a160"])
def old(request, tmp_path):
    with tarfile.open(DATA / "old_labs" / f"{request.param}.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_imports_an_index_trained_judges_and_a_mined_table_are_read(old):
    with Lab(old / "north").at_home(), Client(judge="rules", cache=False) as client:
        assert meanings(client, "QVB") == {"Quality Veterinary Board": "north.tsv"}
        assert client.ask("Who founded the observatory?").answer == "Elena Marin"
        assert client.import_resource("dirt", old / "rules.tsv") and meanings(client, "NEB")
        for judge in ("rules", "maxent"):
            judging = Client.of_node(client._node, client.settings.replacing(judge=judge))
            assert judging.entail("Mira owns a beagle.", "Mira owns a dog.").label == "ENTAILMENT"


def test_a_mesh_takes_up_its_work_and_an_invitation_still_admits(old):
    north, south, new_disk = (Lab(old / name) for name in ("north", "south", "new"))
    with new_disk.at_home():
        admin.join(old / "south.invitation")
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first), new_disk.client(first) as client:
        assert meanings(client, "QVB") and meanings(client, "ZRC")


@pytest.mark.parametrize("old", ["800a160"], indirect=True)
def test_a_saved_view_still_misses_an_import_and_a_glossary_keeps_its_concepts(old, impatient):
    north = Lab(old / "north")
    services = ("acronyms", "synonyms")
    with north.serve(*services) as server, north.client(use=dict.fromkeys(services, server.address)) as client:
        assert [fact.value for fact in client.lookup("synonyms", "zorbel pump")] == ["tide lifter", "harbour machine"]
        with pytest.raises(UnavailableError, match=r"south\.tsv"):
            meanings(client, "ZRC")
