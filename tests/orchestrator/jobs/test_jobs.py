import json
import os
import signal
import subprocess

import psutil
import pytest

from lexmesh import InputError
from lexmesh.io.outputs import Output, open_output
from support import COMMAND, assert_refused, lexmesh, wait_until

BEAGLE = {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."}


def test_a_row_that_is_no_pair_fails_alone(client):
    *failures, verdict = client.batch([None, ("It rains.",), ("It rains.", "It rains.")])
    assert ["not a pair" in failure.error for failure in failures] == [True, True]
    assert verdict.label == "ENTAILMENT"


def test_a_bad_row_gets_an_error_record_and_the_rest_go_on():
    rows = [{"id": 7, "label": 2, **BEAGLE}, {**BEAGLE, "id": "x", "text": ""}, {**BEAGLE, "lang": "klingon"}]
    result = lexmesh("batch", "-", "--judge", "rules", input="\n".join([*map(json.dumps, rows), "{"]))
    assert result.returncode == 2
    assert "1 ENTAILMENT, 3 errors" in result.stderr
    written = [(row["id"], row.get("label"), "error" in row) for row in map(json.loads, result.stdout.splitlines())]
    assert written == [(7, "ENTAILMENT", False), ("x", None, True), (3, None, True), (4, None, True)]


def test_the_output_replaces_neither_the_input_nor_other_results(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps(BEAGLE))
    out.write_text("earlier results")
    (tmp_path / "link").symlink_to(source)
    assert_refused(lexmesh("batch", source, "-o", tmp_path / "link", "--overwrite"), 2, "is the input")
    with source.open() as stdin:
        assert_refused(lexmesh("batch", "-", "-o", source, "--overwrite", stdin=stdin), 2, "is the input")
    assert_refused(lexmesh("batch", source, "-o", out), 2, "--overwrite")
    assert out.read_text() == "earlier results"


@pytest.fixture
def broken_off(job, client, tmp_path, monkeypatch):
    """The output of a job that stopped in the middle of writing its third batch."""
    write = Output.write

    def torn(self, chunk):
        if self.counts.total() == 200:
            self.file.write(chunk.data[:1000])
            raise KeyboardInterrupt
        write(self, chunk)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Output, "write", torn)
        client.batch_file(job[0], tmp_path / "out.jsonl")
    return tmp_path / "out.jsonl"


def test_a_torn_write_is_cut_off_on_resuming(broken_off, job, client):
    assert not broken_off.exists()
    summary = client.batch_file(job[0], broken_off)
    assert (summary.rows, summary.resumed, summary.errors) == (1200, 200, 1)
    assert broken_off.read_bytes() == job[1]
    assert list(broken_off.parent.iterdir()) == [broken_off]


def test_another_job_takes_over_unfinished_results_only_when_asked(broken_off, client, tmp_path):
    (tmp_path / "other.jsonl").write_text(json.dumps(BEAGLE))
    with pytest.raises(InputError, match="unfinished job with other input"):
        client.batch_file(tmp_path / "other.jsonl", broken_off)
    client.batch_file(tmp_path / "other.jsonl", broken_off, overwrite=True)
    assert json.loads(broken_off.read_text())["id"] == 1


def test_verdicts_from_before_and_after_an_import_are_not_mixed(broken_off, job, client, tmp_path):
    (tmp_path / "words.csv").write_text("tractor,animal\n")
    client.import_resource("synonyms", tmp_path / "words.csv", name="words")
    try:
        with pytest.raises(InputError, match="other resources"):
            client.batch_file(job[0], broken_off)
    finally:
        client.remove_resource("words")


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_workers_end_with_their_job_and_it_resumes_to_the_same_output(stop, job, client, tmp_path):
    out = tmp_path / "out.jsonl"
    command = [*COMMAND, "batch", job[0], "-o", out, "--judge", "rules", "--no-cache", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            wait_until((tmp_path / "out.jsonl.partial" / "state.json").exists, 120)
            workers = psutil.Process(process.pid).children()
            assert not any(worker.net_connections() for worker in workers)
        finally:
            os.killpg(process.pid, signal.SIGINT) if stop == "ctrl-c" else process.kill()
        # The pipe closes only when every worker has ended too.
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == (130 if stop == "ctrl-c" else -signal.SIGKILL)
    result = lexmesh("batch", job[0], "-o", out, "--judge", "rules", "--workers", "2")
    assert "Resuming after" in result.stderr
    assert out.read_bytes() == job[1]


def test_two_jobs_never_share_an_output(job, client, tmp_path):
    with pytest.raises(InputError, match="Another job"), open_output(tmp_path / "out", {}, overwrite=False):
        client.batch_file(job[0], tmp_path / "out", overwrite=True)
