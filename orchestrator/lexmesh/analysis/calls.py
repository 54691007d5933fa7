"""The calls behind `Client.parse`, `transform` and `fitness`."""

from dataclasses import dataclass

from lexmesh.analysis.parses import Parse
from lexmesh.analysis.results import Fitness, Transformation
from lexmesh_core import contracts, limits
from lexmesh_core.distribution import IS_CLIENT_ONLY
from lexmesh_core.errors import InputError
from lexmesh_protos.v1.fitness_pb2 import FitnessRequest
from lexmesh_protos.v1.transformation_pb2 import HypothesisRequest, Options, Pair, TextRequest
from lexmesh_services.nlp.language_id import wrong_language


@dataclass(frozen=True)
class AnalysisClient:
    """Calls the two transformations and the fitness service through `mesh`."""

    mesh: contracts.Caller
    options: Options

    def parse(self, text: str) -> Parse:
        limits.check_string(text, "text", limits.TEXT_CHARACTERS)
        self._check_language(text, text, "text")
        response = self.mesh.call(contracts.TEXT_TRANSFORMATION, TextRequest(options=self.options, texts=[text]))
        return Parse.read(response.trees[0], response.degraded)

    def transform(self, text: str, hypothesis: str) -> Transformation:
        limits.check_string(hypothesis, "hypothesis", limits.HYPOTHESIS_CHARACTERS)
        if text != "":
            limits.check_string(text, "text", limits.TEXT_CHARACTERS)
        self._check_language(text or hypothesis, hypothesis, "pair" if text else "hypothesis")
        request = HypothesisRequest(options=self.options, pairs=[Pair(text=text, hypothesis=hypothesis)])
        response = self.mesh.call(contracts.HYPOTHESIS_TRANSFORMATION, request)
        return Transformation.read(response.hypotheses[0], response.degraded)

    def fitness(self, text: str, hypothesis: str) -> Fitness:
        limits.check_pair(text, hypothesis)
        self._check_language(text, hypothesis, "pair")
        request = FitnessRequest(options=self.options, pairs=[Pair(text=text, hypothesis=hypothesis)])
        response = self.mesh.call(contracts.FITNESS, request)
        return Fitness.read(response.results[0], response.degraded)

    def _check_language(self, text: str, hypothesis: str, name: str) -> None:
        """Refuse another language, as the entailment service does. These services take whatever they are sent."""
        limits.check_language(language := self.options.language)
        if not IS_CLIENT_ONLY and (error := wrong_language(text, hypothesis, language, (name, "text", "hypothesis"))):
            raise InputError(error)
