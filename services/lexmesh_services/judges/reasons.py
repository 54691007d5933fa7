"""Explaining a label in the words of the pair: what the evidence says, and which words it lacks or denies."""

import itertools
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence

from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, Label
from lexmesh_protos.v1.parser_pb2 import CUE_NEGATION
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.terms import withdrawals
from lexmesh_services.nlp.listing import series
from lexmesh_services.nlp.scope import is_downward
from lexmesh_services.nlp.tree import Tree, only

MAX_QUOTE_CHARACTERS = 240
MAX_CITED = 4
MAX_DOUBTFUL = 5  # Words, names or quantities of one claim.
MAX_GAP_TOKENS = 2  # Of stop words inside one doubtful phrase.


def doubtful_words(
    case: Case, label: Label, among: Collection[int] | None = None, elsewhere: Collection[int] = ()
) -> list[range]:
    """Return the few phrases of the claim that the evidence most plainly denies or lacks.

    Only the words `among` are blamed. The text has those of `elsewhere`, but not in the evidence.
    """
    if label == ENTAILMENT:
        return []
    tree, words = case.hypothesis, [mapped for mapped in case.mapped if among is None or mapped.node in among]
    denied = [mapped for mapped in words if _is_denied(case, mapped)]
    lacking = [m for m in words if (not m.is_supported or m.node in elsewhere) and m.word.pos != "PRON"]
    specific = [mapped for mapped in lacking if tree.is_name(mapped.node) or mapped.node in tree.quantity_at]
    similar = [mapped for mapped in words if mapped.match == pb.MATCH_SIMILAR]
    misplaced = [mapped for mapped in words if mapped.is_supported and mapped.message.edge_fitness < 0]
    vague = [] if (denied or specific) and label == CONTRADICTION else lacking + similar
    chosen = [*specific, *denied, *vague] or misplaced
    spans = (tree.tokens_between(mapped.message.hypothesis.start, mapped.message.hypothesis.end) for mapped in chosen)
    few = itertools.islice(dict.fromkeys([*map(only, _unmatched_negations(case)), *spans]), MAX_DOUBTFUL)
    return _joined(tree, sorted(few, key=lambda span: span.start))


def _unmatched_negations(case: Case) -> Iterator[int]:
    """Yield each "not" or "no" of the claim whose word the text does not negate too."""
    tree = case.hypothesis
    for mapped in case.mapped:
        if mapped.target is None or not is_downward(case.text, mapped.target):
            yield from (token for token in tree.children[mapped.node] if tree.words[token].cue == CUE_NEGATION)


def _joined(tree: Tree, spans: Iterable[range]) -> list[range]:
    """Join the spans that only a stop word or two part."""
    phrases: list[range] = []
    for span in spans:
        between = tree.words[phrases[-1].stop : span.start] if phrases else ()
        if phrases and len(between) <= MAX_GAP_TOKENS and all(word.stop and word.pos != "PUNCT" for word in between):
            phrases[-1] = range(phrases[-1].start, max(span.stop, phrases[-1].stop))
        else:
            phrases.append(span)
    return phrases


def explain(case: Case, label: Label, sentences: Sequence[range], doubtful: Sequence[range]) -> str:
    """Return a reason for `label` that quotes the evidence `sentences` and the `doubtful` words of the claim."""
    evidence = " … ".join(map(case.text.wording, sorted(sentences, key=lambda tokens: tokens.start)))
    links = (
        f"{mapped.text_quote} for {mapped.hypothesis_quote}"
        for mapped in case.mapped
        if mapped.match == pb.MATCH_IMPLIES and mapped.text_quote.casefold() != mapped.hypothesis_quote.casefold()
        if any(mapped.target in sentence for sentence in sentences)
    )
    grounds = reason(label, evidence, [case.hypothesis.wording(tokens) for tokens in doubtful], links)
    return grounds if label == ENTAILMENT else f"{grounds} {withdrawals(case)}".rstrip()


def reason(label: Label, evidence: str, doubtful: Iterable[str], links: Iterable[str] = ()) -> str:
    """Return one sentence that says what `evidence` does for a claim with those `doubtful` words."""
    words = _listed(f"“{phrase}”" for phrase in doubtful)
    if not evidence:
        return f"The text does not speak of {words or 'this'}."
    says = f"The text says {quoted(evidence)}"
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
    return series(list(itertools.islice(dict.fromkeys(phrases), MAX_CITED)) or [""])


def quoted(wording: str) -> str:
    """Return `wording` in quotation marks, cut short if it is long."""
    if len(wording) > MAX_QUOTE_CHARACTERS:
        wording = textwrap.wrap(wording[: 2 * MAX_QUOTE_CHARACTERS], MAX_QUOTE_CHARACTERS)[0] + " …"
    return f"“{wording}”"
