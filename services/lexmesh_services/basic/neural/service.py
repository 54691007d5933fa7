"""The neural service."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from lexmesh_core import limits
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import InputError
from lexmesh_protos.v1.neural_pb2 import Embedding, ScoreRequest, ScoreResponse
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_protos.v1.transformation_pb2 import Pair
from lexmesh_services.basic.neural.embedding import ENGLISH, embed, prepared_encoder
from lexmesh_services.basic.neural.engine import PRESETS, load_model
from lexmesh_services.basic.neural.engine.presets import model_for
from lexmesh_services.basic.neural.reading import read
from lexmesh_services.service import Service, ServiceConfig


class Neural(Service):
    """Scores pairs with the one NLI model that it was started with, embeds sentences, and finds answers."""

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._name = model_for(config.language, config.model)
        self._model = load_model(self._name, config.backend)
        if ENGLISH.reads(config.language):  # It is small, and a machine that has judged one pair then needs no network.
            self.prepare()

    def handle(self, request: ScoreRequest) -> ScoreResponse:
        # A caller never chooses what a server downloads or loads.
        if request.model and model_for(self.config.language, request.model) != self._name:
            raise InputError(
                f"The neural service runs the model {self._name!r}, and the call asks for {request.model!r}. "
                "Leave out --model, or pass it to `lexmesh serve`."
            )
        limits.check_pairs(request.pairs)
        if request.with_states:
            limits.check_count(len(request.pairs), "pairs with states", limits.STATES_PER_CALL)
        answers = read(self.config.language, request.readings)
        identity = self._model.identity
        response = ScoreResponse(
            model=self._name,
            fingerprint=identity.fingerprint,
            head_fingerprint=identity.head_fingerprint,
            answers=answers,
        )
        response.embeddings.extend(Embedding(vector=vector) for vector in embed(self.config.language, request.texts))
        for scores in self._model.score([(pair.text, pair.hypothesis) for pair in request.pairs], check_deadline):
            reply = response.scores.add(**scores._asdict()) if scores else response.scores.add(too_long=True)
            if not request.with_states:
                reply.ClearField("states")
        return response

    def prepare(self) -> None:
        if self._name in PRESETS:  # A lab with a model of its own may have no way to the hub.
            prepared_encoder(self.config.language)

    def anticipating(self, pairs: Iterable[Pair]) -> AbstractContextManager[None]:
        """Return a context in which `pairs` are already being scored, if a core is free for that."""
        return self._model.anticipating([(pair.text, pair.hypothesis) for pair in pairs])

    def resources(self) -> list[ResourceDescription]:
        model = self._model.identity
        return [
            ResourceDescription(
                name=model.name,
                version=model.fingerprint,
                licence=model.licence,
                size_bytes=model.size_bytes,
                description="A model of natural language inference",
            )
        ]
