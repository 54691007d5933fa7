"""The hypothesis transformation service."""

from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_core.lookups import Lookups
from lexmesh_protos.v1.transformation_pb2 import HypothesisRequest, HypothesisResponse
from lexmesh_services.align.expansion import ExpansionJob, expand
from lexmesh_services.align.rewriting import rewrite
from lexmesh_services.complex.text_transformation import transform
from lexmesh_services.nlp.tree import Tree
from lexmesh_services.service import Service


class HypothesisTransformation(Service):
    """Parses hypotheses, expands their terms, and rewrites them in the words of their texts."""

    def handle(self, request: HypothesisRequest) -> HypothesisResponse:
        hypotheses = [pair.hypothesis for pair in request.pairs]
        for hypothesis in hypotheses:
            limits.check_string(hypothesis, "hypothesis", limits.HYPOTHESIS_CHARACTERS)
        limits.check_texts(hypotheses)
        lookups = Lookups(self.config.mesh, request.options)
        texts = self._texts(request, lookups)
        trees = transform(self.config.mesh, request.options, lookups, hypotheses)
        jobs = [ExpansionJob(Tree.read(tree), text) for tree, text in zip(trees, texts, strict=True)]
        expand(jobs, lookups)

        response = HypothesisResponse(degraded=lookups.degraded)
        for tree, job in zip(trees, jobs, strict=True):
            rewritten = tree.text
            if job.text and job.index and job.expansions:
                rewritten = rewrite(job.hypothesis, job.expansions, job.text, job.index)
            response.hypotheses.add(tree=tree, expansions=job.expansions, rewritten=rewritten)
        return response

    def _texts(self, request: HypothesisRequest, lookups: Lookups) -> list[Tree | None]:
        """Return the tree of each pair's text, or None for a pair that has no text."""
        if request.texts:
            if len(request.texts) != len(request.pairs):
                raise InputError("`texts` must hold one tree for each pair, or none at all.")
            return [Tree.read(tree) for tree in request.texts]
        texts = [pair.text for pair in request.pairs if pair.text]
        limits.check_texts(texts)
        trees = iter(transform(self.config.mesh, request.options, lookups, texts) if texts else ())
        return [Tree.read(next(trees)) if pair.text else None for pair in request.pairs]
