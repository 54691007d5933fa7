"""lexmesh decides whether a text entails a hypothesis, and shows why.

from lexmesh import Client

with Client(judge="rules") as client:
    print(client.entail("Mira owns a beagle.", "Mira owns a dog.").label)
"""

from lexmesh.aio import AsyncClient
from lexmesh.analysis.parses import Parse
from lexmesh.analysis.results import Fitness, Transformation
from lexmesh.answers.results import Answer, Status, Validation
from lexmesh.check.results import CheckedAnswer, CheckedClaim, ClaimStatus
from lexmesh.client import Client
from lexmesh.io.fields import ReadOptions
from lexmesh.jobs.run import Summary
from lexmesh.jobs.workers import Cluster
from lexmesh.pairs import Pair
from lexmesh.results import Fact, Failure, Label, Sense, Verdict
from lexmesh_core.errors import (
    DeadlineError,
    DiskFullError,
    InputError,
    LexmeshError,
    MembershipError,
    OverloadedError,
    UnavailableError,
)

__all__ = [
    "Answer",
    "AsyncClient",
    "CheckedAnswer",
    "CheckedClaim",
    "ClaimStatus",
    "Client",
    "Cluster",
    "DeadlineError",
    "DiskFullError",
    "Fact",
    "Failure",
    "Fitness",
    "InputError",
    "Label",
    "LexmeshError",
    "MembershipError",
    "OverloadedError",
    "Pair",
    "Parse",
    "ReadOptions",
    "Sense",
    "Status",
    "Summary",
    "Transformation",
    "UnavailableError",
    "Validation",
    "Verdict",
]
