"""The calls behind `Client.parse`, `transform` and `fitness`."""

from dataclasses import dataclass

from lexmesh.analysis.parses import Parse
from lexmesh.analysis.results import Fitness, Transformation
from lexmesh_core import contracts, limits
from lexmesh_core.distribution import IS_CLIENT_ONLY
from lexmesh_core.errors import InputError
from lexmesh_core.languages import with_languages
from lexmesh_protos.v1.fitness_pb2 import FitnessRequest
from lexmesh_protos.v1.transformation_pb2 import HypothesisRequest, Options, Pair, TextRequest
from lexmesh_services.nlp.language_id import identify


@dataclass(frozen=True)
class AnalysisClient:
    """Calls the two transformations and the fitness service through `mesh`."""

    mesh: contracts.Caller
    options: Options

    def parse(self, text: str) -> Parse:
        limits.check_string(text, "text", limits.TEXT_CHARACTERS)
        options = self._options_for(text, text, "text")
        response = self.mesh.call(contracts.TEXT_TRANSFORMATION, TextRequest(options=options, texts=[text]))
        return Parse.read(response.trees[0], response.degraded)

    def transform(self, text: str, hypothesis: str) -> Transformation:
        limits.check_string(hypothesis, "hypothesis", limits.HYPOTHESIS_CHARACTERS)
        if text != "":
            limits.check_string(text, "text", limits.TEXT_CHARACTERS)
        options = self._options_for(text or hypothesis, hypothesis, "pair" if text else "hypothesis")
        request = HypothesisRequest(options=options, pairs=[Pair(text=text, hypothesis=hypothesis)])
        response = self.mesh.call(contracts.HYPOTHESIS_TRANSFORMATION, request)
        return Transformation.read(response.hypotheses[0], response.degraded)

    def fitness(self, text: str, hypothesis: str) -> Fitness:
        limits.check_pair(text, hypothesis)
        options = self._options_for(text, hypothesis, "pair")
        request = FitnessRequest(options=options, pairs=[Pair(text=text, hypothesis=hypothesis)])
        response = self.mesh.call(contracts.FITNESS, request)
        return Fitness.read(response.results[0], response.degraded)

    def _options_for(self, text: str, hypothesis: str, name: str) -> Options:
        """Find the languages as the entailment service does. These services take whatever they are sent."""
        limits.check_language(self.options.language)
        if IS_CLIENT_ONLY:
            return self.options
        if isinstance(found := identify(self.options, hypothesis, [text], (name, "text", "hypothesis")), str):
            raise InputError(found)
        return with_languages(self.options, found.hypothesis, found.texts[:1])
