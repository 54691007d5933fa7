import json

import pytest


@pytest.fixture(scope="session")
def answers_job(tmp_path_factory, client):
    """A file of answers that fills several batches, and the output of an unbroken run in one process."""
    folder = tmp_path_factory.mktemp("answers")
    sources = ["The ferry has 12 seats.", {"id": "fares", "text": "A ticket costs $12."}]
    rows = [{"answer": f"The ferry has {seats} seats [1].", "sources": sources} for seats in range(2, 22)]
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    client.check_file(folder / "in.jsonl", folder / "out.jsonl")
    return folder / "in.jsonl", (folder / "out.jsonl").read_bytes()
