import subprocess
import sys

from support import EXAMPLES, address_of, mesh_name, server_process


def run(name, *arguments):
    result = subprocess.run([sys.executable, EXAMPLES / name, *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def test_a_generated_answer_is_checked_claim_by_claim():
    lines = run("check_generated_answer.py", "rules")
    statuses = [line.partition(":")[0] for line in lines]
    assert statuses == ["SUPPORTED [1]", "CONTRADICTED [1]", "UNSUPPORTED", "NOT_A_CLAIM"]


def test_candidates_are_reranked_over_a_mesh():
    mesh = mesh_name()
    with server_process("--mesh", mesh, "--judge", "rules") as server:
        address_of(server)
        first, *rest = run("rerank_over_mesh.py", mesh)
    assert first.split(maxsplit=2)[1:] == ["SELECTED", "The ship carries 66 passengers."]
    assert [line.split()[1] for line in rest] == ["REJECTED"] * 3
