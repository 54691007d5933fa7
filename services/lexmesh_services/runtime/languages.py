"""The languages that a call will be judged in, found ahead of its service so that a node can prepare for them."""

from typing import Any

from lexmesh_core.languages import model_language, with_languages
from lexmesh_protos.v1.check_pb2 import CheckRequest
from lexmesh_protos.v1.entailment_pb2 import EntailRequest
from lexmesh_services.nlp.language_id import Languages, identify


def languages_in(request: EntailRequest) -> list[list[str]]:
    """Return each distinct set of languages that some pair has. A pair that will be refused has none."""
    return sorted(languages.all for languages in _identified(request))


def model_languages(request: Any) -> list[str]:
    """Return the languages whose models will read a request that names a judge."""
    return sorted({model_language(with_languages(request.options, *each)) for each in _identified(request)})


def _identified(request: Any) -> set[Languages]:
    options = request.options
    if isinstance(request, CheckRequest):
        found = [identify(options, each.answer, [source.text for source in each.sources]) for each in request.answers]
    elif isinstance(request, EntailRequest) and request.pairs:
        found = [identify(options, pair.hypothesis, [pair.text]) for pair in request.pairs]
    else:
        found = [Languages(options.language, tuple(options.text_languages))]
    return {each for each in found if isinstance(each, Languages)}
