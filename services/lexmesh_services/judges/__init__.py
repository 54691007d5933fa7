"""The ways of deciding. A judge's code is imported when it is first asked for."""

import pkgutil
from typing import TYPE_CHECKING

from lexmesh_dbs.errors import InputError
from lexmesh_dbs.plugins import JUDGE_GROUP, load_plugin, plugins

if TYPE_CHECKING:
    from lexmesh_services.contracts import Caller
    from lexmesh_services.judges.base import Judge

BUILT_IN_JUDGES = {
    "hybrid": "hybrid.judge:HybridJudge",
    "neural": "neural:NeuralJudge",
    "rules": "rules.judge:RulesJudge",
    "tera": "rivals.tera:Tera",
    "maxent": "rivals.maxent:MaxEnt",
    "whute": "rivals.whute:Whute",
    "verbnet": "rivals.verbnet:VerbNetJudge",
    "crosspair": "rivals.crosspair:CrossPair",
}
JUDGES = tuple(BUILT_IN_JUDGES | plugins(JUDGE_GROUP))  # A plug-in cannot take the place of a built-in judge.
DEFAULT_JUDGE = "hybrid"
NEURAL_JUDGES = ("hybrid", "neural")  # The others never download or load a model.


def check_judge(name: str) -> None:
    if name not in JUDGES:
        raise InputError(f"There is no judge called {name!r}. Pass one of these to --judge: {', '.join(JUDGES)}.")


def make_judge(name: str, mesh: "Caller") -> "Judge":
    from lexmesh_services.judges.base import Judge

    def is_right(kind: object) -> bool:
        return isinstance(kind, type) and issubclass(kind, Judge) and getattr(kind, "name", None) == name

    check_judge(name)
    if name in BUILT_IN_JUDGES:
        kind = pkgutil.resolve_name(f"{__name__}.{BUILT_IN_JUDGES[name]}")
    else:
        kind = load_plugin(plugins(JUDGE_GROUP)[name], is_right, f"a subclass of Judge whose name is {name!r}")
    judge: Judge = kind(mesh)
    return judge
