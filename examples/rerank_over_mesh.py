"""Re-rank a QA system's candidates on a mesh. Start `lexmesh serve` first.

python examples/rerank_over_mesh.py [MESH]
"""

import sys

from lexmesh import Client, Failure

TEXT = "The Canadian Empress was built in 1981 and has 32 cabins. The ship carries 66 passengers and 14 sailors."
QUESTION = {
    "question": "How many passengers does the ship carry?",
    "candidates": [{"answer": answer, "text": TEXT} for answer in ("32", "1981", "14", "66")],  # The QA system's order.
}

with Client(mesh=sys.argv[1] if sys.argv[1:] else "local") as client:
    (result,) = client.validate([QUESTION])
if isinstance(result, Failure):
    sys.exit(result.error)
for candidate in sorted(result.candidates, key=lambda candidate: -candidate.score):
    print(f"{candidate.score:.2f}  {candidate.status:9}  {candidate.hypothesis}")
