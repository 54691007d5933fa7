"""The registry of judges. A judge's code is imported when it is first asked for."""

import pkgutil
from typing import TYPE_CHECKING, cast

from lexmesh_core.contracts import NEURAL
from lexmesh_core.errors import InputError
from lexmesh_core.plugins import JUDGE_GROUP, load_plugin, plugins

if TYPE_CHECKING:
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


def check_judge(name: str) -> None:
    """Raise `InputError` unless there is a judge called `name`."""
    if name not in JUDGES:
        raise InputError(f"There is no judge called {name!r}. Pass one of these to --judge: {', '.join(JUDGES)}.")


def judge_class(name: str) -> "type[Judge]":
    """Import the built-in or plug-in judge called `name`."""
    from lexmesh_services.judges.base import Judge

    def is_judge(loaded: object) -> bool:
        return isinstance(loaded, type) and issubclass(loaded, Judge) and getattr(loaded, "name", None) == name

    check_judge(name)
    if name in BUILT_IN_JUDGES:
        judge = pkgutil.resolve_name(f"{__name__}.{BUILT_IN_JUDGES[name]}")
    else:
        judge = load_plugin(plugins(JUDGE_GROUP)[name], is_judge, f"a subclass of Judge whose name is {name!r}")
    return cast("type[Judge]", judge)


def uses_model(name: str) -> bool:
    """Tell whether the judge `name` calls the neural service. One that does not never downloads or loads a model."""
    return NEURAL in judge_class(name).needs
