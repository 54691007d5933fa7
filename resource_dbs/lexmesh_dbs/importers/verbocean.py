"""VerbOcean (Chklovski and Pantel 2004): relations between verbs, mined from the web.

It is noisy, and its strengths are mutual information, which is highest for rare words. So a
relation decides a verdict only where WordNet bears it out. "Happens-before" and
"can-result-in" are left out: to indict is not to sentence, nor to deny it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lexmesh_core.errors import InputError
from lexmesh_dbs.builders import built_store
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation, Store, both_ways
from lexmesh_dbs.tables import opened

LICENCE = "Copyright 2004 Chklovski and Pantel; no grant to redistribute"

WEAKEST, STRONGEST = 8.5, 20.0  # The range in which nearly all strengths lie.
MIN_IMPLYING = 14.0
VAGUE_SCORES = (0.15, 0.45)  # Under 0.5, a paraphrase says only that two verbs are alike.
SURE_SCORES = (0.5, 0.9)

_RELATIONS = "similar|stronger-than|opposite-of|happens-before|can-result-in|unk|low-vol"
_LINE = re.compile(rf"(\S.*?)\s+\[({_RELATIONS})\]\s+(\S.*?)\s+::\s+(-?\d+(?:\.\d+)?)")

Strengths = dict[tuple[str, str], float]


def entries(path: Path, pack: Pack) -> Iterator[Entry]:
    """Yield the antonyms and entailments that WordNet confirms, and similar verbs as weak paraphrases."""
    by_relation = _read(path)
    similar, stronger, opposite = by_relation["similar"], by_relation["stronger-than"], by_relation["opposite-of"]
    synonyms = _built_in_links(pack, "synonyms", {verb for pair in (*opposite, *stronger) for verb in pair})
    antonyms = _built_in_links(pack, "antonyms", {*synonyms}.union(*synonyms.values()))

    def holds(relation: Strengths, first: str, second: str) -> bool:
        return (first, second) in relation or (second, first) in relation

    for (first, second), strength in opposite.items():
        # "Either marry or wed" reads like a contrast, so the two must be near a known pair of opposites.
        is_confirmed = any(antonyms[verb] & {second, *synonyms[second]} for verb in {first, *synonyms[first]})
        if is_confirmed and second not in synonyms[first] and not holds(stronger, first, second):
            yield from both_ways(
                Entry("antonyms", first, Relation.ANTONYM, second, _scaled(strength, SURE_SCORES), "VERB")
            )

    for (strong, weak), strength in stronger.items():
        is_disputed = holds(opposite, strong, weak) or (weak, strong) in stronger
        if strength >= MIN_IMPLYING and weak in synonyms[strong] and not is_disputed:
            yield Entry("paraphrases", strong, Relation.ENTAILS, weak, _scaled(strength, SURE_SCORES), "VERB")

    # A hypothesis's verb is looked up to find the text's, which must not be the weaker of the two.
    alike = {pair[::-1]: strength for pair, strength in (*stronger.items(), *similar.items())} | similar
    for (claimed, stated), strength in alike.items():
        if (claimed, stated) not in stronger and not holds(opposite, claimed, stated):
            yield Entry("paraphrases", claimed, Relation.SIMILAR, stated, _scaled(strength, VAGUE_SCORES), "VERB")


def _built_in_links(pack: Pack, service: str, verbs: set[str]) -> defaultdict[str, set[str]]:
    """Return the verbs that the built-in resources link each of `verbs` to, leaving out hyponyms."""
    linked = defaultdict(set)
    for name in pack.resources.get(service, []):
        for link in Store(built_store(pack, name)).find(service, verbs):
            if link.pos == "VERB" and link.relation in (Relation.SYNONYM, Relation.HYPERNYM, Relation.ANTONYM):
                linked[link.term].add(link.value)
    return linked


def _scaled(strength: float, scores: tuple[float, float]) -> float:
    share = min(max((strength - WEAKEST) / (STRONGEST - WEAKEST), 0), 1)
    return round(scores[0] + share * (scores[1] - scores[0]), 3)


def _read(path: Path) -> dict[str, Strengths]:
    by_relation: dict[str, Strengths] = defaultdict(dict)
    with opened(path) as file, file.text(errors="replace") as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("#"):
                continue
            if not (match := _LINE.fullmatch(line[:200])):
                raise InputError(
                    f"Nothing was imported from {path}. Line {number}: It is not in VerbOcean's form, "
                    '"abandon [similar] scrap :: 13.7". Correct it.'
                )
            first, relation, second, strength = match.groups()
            if first != second:
                by_relation[relation][first, second] = float(strength)
    return by_relation
