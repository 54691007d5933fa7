"""A job's output never mixes verdicts from before and after a change, and good rows are not lost to a bad run."""

import json

import pytest

from labs import Lab
from lexmesh import InputError, LexmeshError
from lexmesh.io.outputs import Output

ROW = {"text": "The QVB met.", "hypothesis": "The Quality Veterinary Board met."}
IMPORT = ("acronyms", "ours.tsv", ("QVB", "Quality Veterinary Board"))


@pytest.fixture
def files(tmp_path):
    (tmp_path / "in.jsonl").write_text(f"{json.dumps(ROW)}\n" * 250)
    return tmp_path / "in.jsonl", tmp_path / "out.jsonl"


@pytest.fixture
def before_second_batch(monkeypatch):
    """Takes a function, which the next job calls when it has written its first batch."""
    write, pending = Output.write, []

    def write_after(self, chunk):
        if self.counts and pending:
            pending.pop()()
        write(self, chunk)

    monkeypatch.setattr(Output, "write", write_after)
    return pending.append


def interrupt():
    raise KeyboardInterrupt


def test_a_job_on_a_mesh_neither_resumes_nor_goes_on_across_a_change(files, before_second_batch, tmp_path):
    north = Lab.found(tmp_path / "north")
    with north.serve() as server, north.invite("south").client(server) as client:
        before_second_batch(interrupt)
        with pytest.raises(KeyboardInterrupt):
            client.batch_file(*files)
        north.add(*IMPORT)
        with pytest.raises(InputError, match="other resources"):
            client.batch_file(*files)
        before_second_batch(lambda: north.add("acronyms", "more.tsv", ("ZRC", "Zinc Research Council")))
        with pytest.raises(LexmeshError, match="changed while the job ran"):
            client.batch_file(*files, overwrite=True)
        assert client.batch_file(*files, overwrite=True).labels == {"ENTAILMENT": 250}


@pytest.mark.parametrize("overwrite", [True, False])
def test_overwrite_starts_afresh_and_its_job_resumes_without_it(files, before_second_batch, client, overwrite):
    files[1].write_text("earlier results")
    before_second_batch(interrupt)
    with pytest.raises(KeyboardInterrupt):
        client.batch_file(*files, overwrite=True)
    assert files[1].read_text() == "earlier results"
    assert client.batch_file(*files, overwrite=overwrite).resumed == (0 if overwrite else 100)
    assert len(files[1].read_text().splitlines()) == 250


def test_a_run_without_one_good_row_replaces_nothing(files, client):
    files[0].write_text(json.dumps(ROW | {"text": " "}))
    files[1].write_text("earlier results")
    with pytest.raises(InputError, match="No row could be judged"):
        client.batch_file(*files, overwrite=True)
    assert files[1].read_text() == "earlier results"
    assert len(list(files[1].parent.iterdir())) == 2
