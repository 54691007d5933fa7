"""The hypothesis transformation service."""

from collections.abc import Iterable, Sequence

from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_core.languages import text_languages, with_languages
from lexmesh_core.lookups import Lookups
from lexmesh_protos.v1 import parser_pb2
from lexmesh_protos.v1.transformation_pb2 import HypothesisRequest, HypothesisResponse, Options
from lexmesh_services.align.compounds import drop_links_of_heads
from lexmesh_services.align.expansion import ExpansionJob, expand
from lexmesh_services.align.homographs import drop_homographs
from lexmesh_services.align.mentions import find_mentions
from lexmesh_services.align.namesakes import drop_namesakes
from lexmesh_services.align.place_names import mark_other_places
from lexmesh_services.align.rewriting import rewrite
from lexmesh_services.align.senses import choose_senses, weaken_ambiguous_acronyms
from lexmesh_services.align.terminology import link_terms
from lexmesh_services.align.totals import drop_shares
from lexmesh_services.align.translation import translate
from lexmesh_services.complex.text_transformation import transform
from lexmesh_services.nlp.regrouping import Regrouping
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
        pairs = [(Tree.read(tree), Tree.read(text) if text else None) for tree, text in zip(trees, texts, strict=True)]
        jobs = _expanded(pairs, request.options, lookups)
        regroupings = list(map(link_terms, jobs))
        parses = self._parse_again([side for sides in regroupings for side in sides or ()], request.options, lookups)

        response = HypothesisResponse(degraded=lookups.degraded)
        for tree, text, job, sides in zip(trees, texts, jobs, regroupings, strict=True):
            result = response.hypotheses.add(tree=tree, expansions=job.expansions, rewritten=tree.text)
            result.withdrawn.extend(job.withdrawn)
            if job.text and job.index and job.expansions:
                result.rewritten = rewrite(job.hypothesis, job.expansions, job.text, job.index)
            if text and sides:
                result.text.CopyFrom(sides[0].apply(text, parses))
                result.tree.CopyFrom(sides[1].apply(tree, parses))
        return response

    def _parse_again(
        self, regroupings: Iterable[Regrouping], options: Options, lookups: Lookups
    ) -> dict[str, parser_pb2.Tree]:
        """Return the tree of each wording that `regroupings` need."""
        wordings = dict.fromkeys(wording for regrouping in regroupings for wording in regrouping.wordings())
        batches = limits.batches(wordings, len, limits.TREE_CHARACTERS_PER_CALL, limits.PAIRS_PER_CALL)
        trees = (tree for batch in batches for tree in transform(self.config.mesh, options, lookups, batch))
        return dict(zip(wordings, trees, strict=True))

    def _texts(self, request: HypothesisRequest, lookups: Lookups) -> list[parser_pb2.Tree | None]:
        """Return the tree of each pair's text, or None for a pair that has no text."""
        if request.texts:
            if len(request.texts) != len(request.pairs):
                raise InputError("`texts` must hold one tree for each pair, or none at all.")
            return list(request.texts)
        texts = [pair.text for pair in request.pairs if pair.text]
        limits.check_texts(texts)
        options = with_languages(request.options, text_languages(request.options)[0])
        trees = iter(transform(self.config.mesh, options, lookups, texts) if texts else ())
        return [next(trees) if pair.text else None for pair in request.pairs]


def _expanded(pairs: Sequence[tuple[Tree, Tree | None]], options: Options, lookups: Lookups) -> list[ExpansionJob]:
    """Link each hypothesis to each language of the texts: to its own by all resources, and to another by synsets."""
    languages = text_languages(options)
    if options.language in languages:
        mentions = find_mentions([tree for pair in pairs for tree in pair if tree], lookups)
        jobs = [ExpansionJob(tree, text, mentions[tree], mentions[text] if text else ()) for tree, text in pairs]
        expand(jobs, lookups)
        choose_senses(jobs, lookups)
        weaken_ambiguous_acronyms(jobs, lookups)
        drop_namesakes(jobs, lookups)
        drop_homographs(jobs, lookups)
        for job in jobs:
            drop_shares(job)
        drop_links_of_heads(jobs, lookups)
        mark_other_places(jobs, lookups)
    else:
        jobs = [ExpansionJob(*pair) for pair in pairs]
    for language in (language for language in languages if language != options.language):
        translate(jobs, lookups, language)
    return jobs
