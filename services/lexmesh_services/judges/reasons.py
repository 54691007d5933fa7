"""Explaining a label in the words of the pair: what the evidence says, and which words it lacks or denies."""

import itertools
import textwrap
from collections.abc import Iterable, Sequence

from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, Label
from lexmesh_services.judges.case import Case, Mapped

MAX_QUOTE_CHARACTERS = 240
MAX_CITED = 4
MAX_GAP_TOKENS = 2  # Of stop words inside one doubtful phrase.


def doubtful_words(case: Case, label: Label) -> list[range]:
    """Return the phrases of the claim that the text denies or, if it denies none, those that it lacks."""
    if label == ENTAILMENT:
        return []
    denied = [mapped for mapped in case.mapped if _is_denied(case, mapped)]
    lacking = [mapped for mapped in case.mapped if not mapped.is_supported or mapped.match == pb.MATCH_SIMILAR]
    misplaced = [mapped for mapped in case.mapped if mapped.is_supported and mapped.message.edge_fitness < 0]
    chosen = denied if denied and label == CONTRADICTION else lacking + denied or misplaced
    spans = sorted(
        {
            case.hypothesis.tokens_between(mapped.message.hypothesis.start, mapped.message.hypothesis.end)
            for mapped in chosen
        },
        key=lambda span: span.start,
    )
    phrases: list[range] = []
    for span in spans:
        between = range(phrases[-1].stop, span.start) if phrases else None
        if (
            between is not None
            and len(between) <= MAX_GAP_TOKENS
            and all(
                case.hypothesis.words[token].stop and case.hypothesis.words[token].pos != "PUNCT" for token in between
            )
        ):
            phrases[-1] = range(phrases[-1].start, max(span.stop, phrases[-1].stop))
        else:
            phrases.append(span)
    return phrases


def explain(case: Case, label: Label, sentences: Sequence[int], doubtful: Sequence[range]) -> str:
    """Return a reason for `label` that quotes the evidence `sentences` and the `doubtful` words of the claim."""
    evidence = " … ".join(case.text.wording(case.text.sentences[sentence]) for sentence in sorted(sentences))
    links = (
        f"{mapped.text_quote} for {mapped.hypothesis_quote}"
        for mapped in case.mapped
        if mapped.match == pb.MATCH_IMPLIES
        and mapped.target is not None
        and case.text.sentence_of(mapped.target) in sentences
    )
    return reason(label, evidence, [case.hypothesis.wording(tokens) for tokens in doubtful], links)


def reason(label: Label, evidence: str, doubtful: Iterable[str], links: Iterable[str] = ()) -> str:
    """Return one sentence that says what `evidence` does for a claim with those `doubtful` words."""
    words = _listed(f"“{phrase}”" for phrase in doubtful)
    if not evidence:
        return f"The text does not speak of {words or 'this'}."
    says = f"The text says “{_shortened(evidence)}”"
    if label == ENTAILMENT:
        through = _listed(links)
        return f"{says}, which supports the claim{through and f', with {through}'}."
    if label == CONTRADICTION:
        return f"{says}, which rules out {words or 'the claim'}."
    return (
        f"{says}, which does not give {words}."
        if words
        else f"{says}, which has the claim's words and does not settle it."
    )


def _is_denied(case: Case, mapped: Mapped) -> bool:
    is_opposite = mapped.match == pb.MATCH_OPPOSITE
    return mapped.target is not None and is_opposite == (mapped.word.negated == case.counterpart(mapped).negated)


def _listed(phrases: Iterable[str]) -> str:
    *first, last = list(itertools.islice(dict.fromkeys(phrases), MAX_CITED)) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _shortened(quote: str) -> str:
    if len(quote) <= MAX_QUOTE_CHARACTERS:
        return quote
    return textwrap.wrap(quote[: 2 * MAX_QUOTE_CHARACTERS], MAX_QUOTE_CHARACTERS)[0] + " …"
