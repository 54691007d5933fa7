"""Reading labelled pairs or answers, and what the gold labels of pairs mean."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lexmesh.evaluation.answer_labels import LabelledAnswer, answers_in, answers_of, is_answer
from lexmesh.io.datasets import locate, pairs_of
from lexmesh.io.fields import MissingColumnsError, ReadOptions
from lexmesh.pairs import Pair, checked_row
from lexmesh.results import Failure, Label
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say
from lexmesh_dbs.tables import Source, opened

Labelled = Source | Sequence[Pair] | Sequence[Mapping[str, Any]]  # A file, pairs, or answers with their labels.
Gold = frozenset[Label]  # The labels that count as right.

TWO_WAY, THREE_WAY = "two-way", "three-way"

ENTAILED = frozenset({Label.ENTAILMENT})
CONTRADICTED = frozenset({Label.CONTRADICTION})
NEUTRAL = frozenset({Label.UNKNOWN})
NOT_ENTAILED = CONTRADICTED | NEUTRAL
UNDECIDED: Gold = frozenset()  # The annotators did not agree, so the pair is left out.

_SPELLINGS = {
    **dict.fromkeys(("entailment", "entails", "entailed", "entail", "e", "yes", "true"), ENTAILED),
    **dict.fromkeys(("contradiction", "contradicts", "contradictory", "contradict", "c"), CONTRADICTED),
    **dict.fromkeys(("unknown", "neutral"), NEUTRAL),
    **dict.fromkeys(("notentailment", "noentailment", "nonentailment", "notentailed", "notentails"), NOT_ENTAILED),
    **dict.fromkeys(("-", "skip"), UNDECIDED),
}
_NO = {"no", "false"}


class LabelledPairs(NamedTuple):
    """The pairs of one file that have a gold label."""

    pairs: list[Pair]
    gold: list[Gold]
    note: str  # How the labels were read.


def read_labelled(source: Labelled, options: ReadOptions | None) -> LabelledPairs | list[LabelledAnswer]:
    """Return the pairs or the answers of `source`, whichever it has, and say how their labels were read."""
    options = options or ReadOptions()
    if not isinstance(source, str | os.PathLike):
        rows: list[Any] = list(source)
        return answers_in(rows) if rows and is_answer(rows[0]) else _labelled_pairs(rows, options)
    with opened(locate(source), options.encoding) as file:
        try:
            return _labelled_pairs(pairs_of(file, options), options)
        except MissingColumnsError as no_pairs:
            try:
                return answers_of(file, options)
            except MissingColumnsError:
                raise InputError(f"{no_pairs} Labelled answers have the columns 'answer' and 'sources'.") from None


def _labelled_pairs(pairs: Sequence[Pair], options: ReadOptions) -> LabelledPairs:
    if not pairs:
        raise InputError("There are no pairs. Give at least one.")
    for row in map(checked_row, pairs):
        if isinstance(row, Failure):
            raise InputError(f"Pair {row.id}: {row.error}")
    result = labelled(pairs, options.labels, options.label_map)
    say(result.note)
    return result


def gold_labels(pairs: Sequence[Pair], way: str = "", label_map: Mapping[str, str] | None = None) -> list[Gold]:
    """Return the gold labels of one file.

    NO is a contradiction in a three-way file, and "not entailed" in a two-way one.
    """
    if way not in ("", TWO_WAY, THREE_WAY):
        raise InputError(f"--labels takes {TWO_WAY} or {THREE_WAY}, not {way!r}.")
    spellings = [_normalize_label(pair.label) for pair in pairs]
    mapped = {_normalize_label(label): _meaning(meaning) for label, meaning in (label_map or {}).items()}
    meanings = _SPELLINGS | mapped
    if {"e", "c"} <= set(spellings):  # As in ANLI. Elsewhere "n" may be "no".
        meanings.setdefault("n", NEUTRAL)
    for pair, label in zip(pairs, spellings, strict=True):
        if label not in meanings and label not in _NO:
            raise InputError(_unknown_label(pair, label))
    stated = {meanings[label] for label in spellings if label in meanings} - {ENTAILED, UNDECIDED}
    if way == THREE_WAY and NOT_ENTAILED in stated:
        raise InputError("Some labels say only that a pair is not entailed, which is not three-way. Drop --labels.")
    if not way and _NO & set(spellings) - meanings.keys():
        way = _infer_way(stated)
    gold = [meanings.get(label, CONTRADICTED) for label in spellings]
    return [NOT_ENTAILED if accepted & NOT_ENTAILED and way == TWO_WAY else accepted for accepted in gold]


def labelled(pairs: Sequence[Pair], way: str = "", label_map: Mapping[str, str] | None = None) -> LabelledPairs:
    """Return the pairs that have a gold label, with those labels and a note on how they were read."""
    all_pairs = list(zip(pairs, gold_labels(pairs, way, label_map), strict=True))
    kept = [(pair, accepted) for pair, accepted in all_pairs if accepted]
    if not kept:
        raise InputError("No pair has a gold label. Give at least one that does.")
    gold = [accepted for _, accepted in kept]
    names = {NOT_ENTAILED: "not entailed", ENTAILED: "entailment", CONTRADICTED: "contradiction", NEUTRAL: "unknown"}
    meanings = {_normalize_label(pair.label): f"{pair.label} = {names[accepted]}" for pair, accepted in kept}
    note = f"Labels read as {THREE_WAY if is_three_way(gold) else TWO_WAY}: {', '.join(sorted(meanings.values()))}."
    if left_out := len(all_pairs) - len(kept):
        note += f" Pairs left out for having no gold label: {left_out:,}."
    return LabelledPairs([pair for pair, _ in kept], gold, note)


def is_three_way(gold: Sequence[Gold]) -> bool:
    """Tell whether the labels tell contradiction from unknown."""
    return NOT_ENTAILED not in gold and any(accepted != ENTAILED for accepted in gold)


def _infer_way(negatives: set[Gold]) -> str:
    """Infer from a file's other negative labels whether its NO is two-way or three-way."""
    if negatives <= {NOT_ENTAILED}:
        return TWO_WAY
    if negatives == {NEUTRAL}:
        return THREE_WAY
    raise InputError(
        'Beside this file\'s other labels, NO or FALSE could mean "not entailed" or "contradiction". '
        "Pass --labels two-way or --labels three-way, or say it with --label-map no=MEANING."
    )


def _normalize_label(label: object) -> str:
    """Return `label` in lower case without separators, and a whole number without its ".0"."""
    written = "" if label is None else str(label).strip().lower()
    if number := re.fullmatch(r"(-?\d+)(\.0+)?", written):
        return number[1]
    return re.sub(r"(?<=\w)[\s_-]+", "", written)


def _meaning(name: str) -> Gold:
    if _normalize_label(name) not in _SPELLINGS:
        raise InputError(
            f"--label-map does not know {name!r}. Use entailment, contradiction, neutral, not_entailment or skip."
        )
    return _SPELLINGS[_normalize_label(name)]


def _unknown_label(pair: Pair, spelling: str) -> str:
    if not spelling:
        return f"Pair {pair.id} has no label. Give it one, or name the column of labels with --label-column."
    if re.fullmatch(r"-?\d+", spelling):
        return (
            f"Pair {pair.id} has the label {pair.label}, and numbers mean different things in different data sets. "
            "Give their meanings, as in --label-map 0=entailment,1=neutral,2=contradiction,-1=skip."
        )
    return (
        f"Pair {pair.id} has the label {pair.label!r}. Use ENTAILMENT, CONTRADICTION, UNKNOWN or NOT_ENTAILMENT, "
        "or give its meaning with --label-map LABEL=MEANING."
    )
