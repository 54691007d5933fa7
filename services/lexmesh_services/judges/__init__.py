"""The ways of deciding. A judge's code is imported when it is first asked for."""

import pkgutil
from typing import TYPE_CHECKING

from lexmesh_dbs.errors import InputError

if TYPE_CHECKING:
    from lexmesh_services.contracts import Caller
    from lexmesh_services.judges.base import Judge

JUDGES = {
    "hybrid": "hybrid.judge:HybridJudge",
    "neural": "neural:NeuralJudge",
    "rules": "rules.judge:RulesJudge",
    "tera": "rivals.tera:Tera",
    "maxent": "rivals.maxent:MaxEnt",
    "whute": "rivals.whute:Whute",
    "verbnet": "rivals.verbnet:VerbNetJudge",
    "crosspair": "rivals.crosspair:CrossPair",
}
DEFAULT_JUDGE = "hybrid"
NEURAL_JUDGES = ("hybrid", "neural")  # The others never download or load a model.


def check_judge(name: str) -> None:
    if name not in JUDGES:
        raise InputError(f"There is no judge called {name!r}. Pass one of these to --judge: {', '.join(JUDGES)}.")


def make_judge(name: str, mesh: "Caller") -> "Judge":
    check_judge(name)
    judge: Judge = pkgutil.resolve_name(f"{__name__}.{JUDGES[name]}")(mesh)
    return judge
