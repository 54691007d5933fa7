"""When the model can start before a judge asks for it. The parser, which comes first, uses only one core."""

import threading
from collections.abc import Callable
from contextlib import suppress

from lexmesh_core.errors import LexmeshError
from lexmesh_dbs.packs import languages
from lexmesh_protos.v1.entailment_pb2 import EntailRequest

# Up to this size, the first thing that a judge gives the model is nearly always the pair as it stands.
MAX_LONE_PAIR_BYTES = 600


def is_lone_pair(request: object) -> bool:
    """Tell whether `request` is for the verdict on one short pair that has yet to be parsed."""
    return (
        isinstance(request, EntailRequest)
        and len(request.pairs) == 1
        and not request.texts
        and request.pairs[0].ByteSize() <= MAX_LONE_PAIR_BYTES
    )


def load_early(language: str, model: str, load: Callable[[], object]) -> None:
    """Call `load` on another thread if the model is ready. A download is left to the caller, whom Ctrl-C reaches."""
    from lexmesh_services.basic.neural.engine.presets import model_for
    from lexmesh_services.basic.neural.engine.store import is_converted_preset

    def load_quietly() -> None:
        with suppress(LexmeshError):  # The call that needs the model meets the error again, and reports it.
            load()

    if language in languages() and is_converted_preset(model_for(language, model)):
        threading.Thread(target=load_quietly, name="load-model").start()
