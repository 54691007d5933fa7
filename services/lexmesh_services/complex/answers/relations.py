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
from lexmesh_services.complex.answers.extraction import names
from lexmesh_services.complex.answers.mentions import SupportingText
from lexmesh_services.complex.calls import ServiceCalls, error_of
from lexmesh_services.nlp.intervals import TIMES
from lexmesh_services.nlp.pronouns import antecedents
from lexmesh_services.nlp.tree import Tree

SLOTS = ("PERSON", "ORGANISATION", "PLACE", "NAME", "DATE", "NUMBER")

_SPELLINGS = {"ORGANIZATION": "ORGANISATION", "LOCATION": "PLACE"}
_SLOT = re.compile(r"\{([^{}]*+)\}")


class _EntityPair(NamedTuple):
    """Two entities that may fill a template's slots, with the sentences that speak of them."""

    first: range
    second: range
    sentences: tuple[int, ...]


def slots_of(template: str) -> list[str]:
    """Return the types of the template's two slots, or raise `InputError` if it is not a valid template."""
    limits.check_string(template, "template", limits.QUESTION_CHARACTERS)
    written = [slot.strip().upper().rstrip("12") for slot in _SLOT.findall(template)]
    slots = [_SPELLINGS.get(slot, slot) for slot in written]
    if len(slots) != 2 or not set(slots) <= set(SLOTS):
        raise InputError(
            f'A template needs two slots, as in "{{PERSON}} was born in {{PLACE}}". The slots are: {", ".join(SLOTS)}.'
        )
    return slots


def check_relations(calls: ServiceCalls, relations: Sequence[pb.Relation]) -> list[pb.Instances]:
    """Return the instances of each relation: the entity pairs whose filled template its text entails."""
    transformed = calls.transform(relation.text for relation in relations)
    texts = {text: SupportingText(tree) for text, tree in transformed.items()}
    entity_pairs = [
        (number, entity_pair)
        for number, relation in enumerate(relations)
        for entity_pair in _entity_pairs(texts[relation.text], relation)
    ]
    pairs = [
        (text.excerpt(entity_pair.sentences), _fill_template(relations[number].template, text.tree, entity_pair))
        for number, entity_pair in entity_pairs
        for text in [texts[relations[number].text]]
    ]
    instances: list[dict[str, pb.Instance]] = [{} for _ in relations]
    verdicts = calls.judge(pairs)
    if error := error_of(verdicts):
        raise InputError(error)
    for (number, entity_pair), (_, hypothesis), verdict in zip(entity_pairs, pairs, verdicts, strict=True):
        if verdict.label == ENTAILMENT and fold(hypothesis) not in instances[number]:
            tree = texts[relations[number].text].tree
            instances[number][fold(hypothesis)] = pb.Instance(
                first=tree.span(entity_pair.first),
                second=tree.span(entity_pair.second),
                hypothesis=hypothesis,
                confidence=verdict.confidence,
                evidence=[tree.span(tree.sentences[sentence]) for sentence in entity_pair.sentences],
            )
    return [pb.Instances(instances=by_hypothesis.values()) for by_hypothesis in instances]


def _fill_template(template: str, tree: Tree, entity_pair: _EntityPair) -> str:
    fillers = iter((entity_pair.first, entity_pair.second))
    return " ".join(_SLOT.sub(lambda _: tree.quote(next(fillers)), template).split())


def _entity_pairs(text: SupportingText, relation: pb.Relation) -> list[_EntityPair]:
    """Return the ordered pairs of entities that one sentence speaks of, by name or by pronoun.

    A sentence that names nobody for the first slot may go on about those of the one before: "The chemist was born in…".
    """
    tree = text.tree
    firsts, seconds = (_fillers_by_sentence(tree, slot) for slot in slots_of(relation.template))
    mentioned = (
        _EntityPair(first, second, tuple(sorted({here, near, *map(tree.sentence_of, (first.start, second.start))})))
        for here in sorted(firsts)
        for near in ((here,) if here + 1 in firsts else (here, here + 1))
        for first, second in itertools.product(firsts[here], seconds.get(near, ()))
        if fold(tree.quote(first)) != fold(tree.quote(second))
    )
    entity_pairs: dict[tuple[range, range], _EntityPair] = {}
    for entity_pair in mentioned:
        known = entity_pairs.setdefault(entity_pair[:2], entity_pair)
        entity_pairs[entity_pair[:2]] = entity_pair._replace(
            sentences=tuple(sorted({*known.sentences, *entity_pair.sentences}))
        )
        if len(entity_pairs) > limits.PAIRS_PER_CALL:
            raise InputError(
                f"The text has over {limits.PAIRS_PER_CALL:,} pairs that fit the template's slots. Split it into parts."
            )
    return list(entity_pairs.values())


def _fillers_by_sentence(tree: Tree, slot: str) -> dict[int, list[range]]:
    """Return the fillers of `slot` that each sentence speaks of, by name or by pronoun."""
    fillers = list(_fillers(tree, slot))
    at = {token: tokens for tokens in fillers for token in tokens}
    spoken = [(tokens.start, tokens) for tokens in fillers]
    spoken += [(pronoun, at[noun]) for pronoun, noun in antecedents(tree) if noun in at]
    by_sentence = defaultdict(list)
    for token, tokens in spoken:
        by_sentence[tree.sentence_of(token)].append(tokens)
    return dict(by_sentence)


def _fillers(tree: Tree, slot: str) -> Iterator[range]:
    if slot in ("DATE", "NUMBER"):
        for tokens, readings in tree.quantities:
            if any((reading.dimension in TIMES) == (slot == "DATE") for reading in readings):
                yield tokens
    else:
        yield from (tokens for tokens, kind in names(tree) if slot == "NAME" or kind in ("", slot.lower()))
