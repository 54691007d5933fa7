"""Binary relation extraction as in Wang's section 6.2: one hypothesis for each pair of entities."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1 import answers_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import ENTAILMENT
from lexmesh_services.complex.answers.answer_types import TIMES
from lexmesh_services.complex.answers.calls import ServiceCalls
from lexmesh_services.complex.answers.extraction import names
from lexmesh_services.complex.answers.mentions import Text
from lexmesh_services.nlp.pronouns import antecedents
from lexmesh_services.nlp.tree import Tree

SLOTS = ("PERSON", "ORGANISATION", "PLACE", "NAME", "DATE", "NUMBER")

_SPELLINGS = {"ORGANIZATION": "ORGANISATION", "LOCATION": "PLACE"}
_SLOT = re.compile(r"\{\s*([^{}]*?)\s*\}")


class _Trial(NamedTuple):
    first: range
    second: range
    sentences: tuple[int, ...]


def slots_of(template: str) -> list[str]:
    limits.check_string(template, "template", limits.QUESTION_CHARACTERS)
    written = [slot.upper().rstrip("12") for slot in _SLOT.findall(template)]
    slots = [_SPELLINGS.get(slot, slot) for slot in written]
    if len(slots) != 2 or not set(slots) <= set(SLOTS):
        raise InputError(
            f'A template needs two slots, as in "{{PERSON}} was born in {{PLACE}}". The slots are: {", ".join(SLOTS)}.'
        )
    return slots


def check_relations(calls: ServiceCalls, relations: Sequence[pb.Relation]) -> list[pb.Instances]:
    texts = calls.transform(relation.text for relation in relations)
    trials = [(number, trial) for number, one in enumerate(relations) for trial in _trials(texts[one.text], one)]
    pairs = [
        (text.excerpt(trial.sentences), _filled(relations[number].template, text.tree, trial))
        for number, trial in trials
        for text in [texts[relations[number].text]]
    ]
    holding: list[dict[str, pb.Instance]] = [{} for _ in relations]
    verdicts = calls.judge(pairs)
    if verdicts and all(verdict.error for verdict in verdicts):
        raise InputError(verdicts[0].error)
    for (number, trial), (_, hypothesis), verdict in zip(trials, pairs, verdicts, strict=True):
        if verdict.label == ENTAILMENT and fold(hypothesis) not in holding[number]:
            tree = texts[relations[number].text].tree
            holding[number][fold(hypothesis)] = pb.Instance(
                first=tree.span(trial.first),
                second=tree.span(trial.second),
                hypothesis=hypothesis,
                confidence=verdict.confidence,
                evidence=[tree.span(tree.sentences[sentence]) for sentence in trial.sentences],
            )
    return [pb.Instances(instances=own.values()) for own in holding]


def _filled(template: str, tree: Tree, trial: _Trial) -> str:
    fillers = iter((trial.first, trial.second))
    return " ".join(_SLOT.sub(lambda _: tree.quote(next(fillers)), template).split())


def _trials(text: Text, relation: pb.Relation) -> list[_Trial]:
    """The ordered pairs that one sentence speaks of, by name or by pronoun.

    A sentence that names nobody for the first slot may go on about those of the one before: "The chemist was born in…".
    """
    tree = text.tree
    firsts, seconds = (_by_sentence(tree, slot) for slot in slots_of(relation.template))
    found = (
        _Trial(first, second, tuple(sorted({here, near, *map(tree.sentence_of, (first.start, second.start))})))
        for here in sorted(firsts)
        for near in ((here,) if here + 1 in firsts else (here, here + 1))
        for first, second in itertools.product(firsts[here], seconds.get(near, ()))
        if fold(tree.quote(first)) != fold(tree.quote(second))
    )
    trials: dict[tuple[range, range], _Trial] = {}
    for trial in found:
        known = trials.setdefault(trial[:2], trial)
        trials[trial[:2]] = trial._replace(sentences=tuple(sorted({*known.sentences, *trial.sentences})))
        if len(trials) > limits.PAIRS_PER_CALL:
            raise InputError(
                f"The text has over {limits.PAIRS_PER_CALL:,} pairs that fit the template's slots. Split it into parts."
            )
    return list(trials.values())


def _by_sentence(tree: Tree, slot: str) -> dict[int, list[range]]:
    fillers = list(_fillers(tree, slot))
    at = {token: tokens for tokens in fillers for token in tokens}
    spoken = [(tokens.start, tokens) for tokens in fillers]
    spoken += [(pronoun, at[noun]) for pronoun, noun in antecedents(tree) if noun in at]
    found = defaultdict(list)
    for token, tokens in spoken:
        found[tree.sentence_of(token)].append(tokens)
    return dict(found)


def _fillers(tree: Tree, slot: str) -> Iterator[range]:
    if slot in ("DATE", "NUMBER"):
        for tokens, readings in tree.quantities:
            if any((reading.dimension in TIMES) == (slot == "DATE") for reading in readings):
                yield tokens
    else:
        yield from (tokens for tokens, kind in names(tree) if slot == "NAME" or kind in ("", slot.lower()))
