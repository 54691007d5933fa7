import itertools
import json

import pytest

OWNERS = ["Mira", "Jonas", "The farmer", "A violinist", "Her uncle", "The mayor"]
ANIMALS = ["beagle", "heron", "trout", "pony", "tractor"]


@pytest.fixture(scope="session")
def job(tmp_path_factory, client):
    """A file of distinct pairs, one of them bad, and the output of an unbroken run in one process."""
    folder = tmp_path_factory.mktemp("job")
    rows = [
        {"id": f"{owner}-{animal}-{n}", "text": f"{owner} has {n} {animal}s.", "hypothesis": f"{owner} has animals."}
        for n, owner, animal in itertools.product(range(2, 42), OWNERS, ANIMALS)
    ]
    rows[3]["text"] = " "
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    client.batch_file(folder / "in.jsonl", folder / "out.jsonl")
    return folder / "in.jsonl", (folder / "out.jsonl").read_bytes()
