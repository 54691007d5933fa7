"""Natural logic for the hybrid judge. The model knows the words, and the prover what "no" and "every" do to them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION
from lexmesh_services.judges.hybrid.proofs import Proof
from lexmesh_services.judges.hybrid.reading import Reading
from lexmesh_services.judges.logic import wording
from lexmesh_services.judges.logic.edit import Change, Edit, Kind
from lexmesh_services.judges.logic.prover import LOGIC, Derivation, derive, is_safe
from lexmesh_services.nlp.tree import NOUNS, Tree

# The model's probability that one phrase entails the other, and its lead over that of the reverse.
MIN_ENTAILED, MIN_LEAD = 0.7, 0.25
# To confirm a resource's link, and a noun that modifies another. Models are fairly sure that peanut butter is butter.
MIN_CONFIRMED_FACT, MIN_CONFIRMED_COMPOUND = 0.3, 0.88
PHRASE = "{phrase}"

_PRENOMINAL = ("amod", "compound")

Entailment = Callable[[Sequence[tuple[str, str]]], list[float]]


def logic_proofs(readings: Sequence[Reading], example: str, entailment: Entailment) -> Iterator[tuple[Reading, Proof]]:
    """Yield the readings where natural logic proves the model wrong, each with that proof.

    The model is asked how two noun phrases relate by putting each into the sentence `example`, where nothing reverses
    them. So it supplies the links that no resource has, and vetoes "no lions, so no sea lions".
    """
    found = [
        (reading, derivation)
        for reading in readings
        if (derivation := _derivation(reading))
        and (_disagrees(reading, derivation) or any(edit.change is None for edit in derivation.edits))
    ]
    compared = (_noun_phrases(derivation, edit) for _, derivation in found for edit in derivation.edits if example)
    both_ways = sorted({pair for phrases in compared if phrases for pair in (phrases, phrases[::-1])})
    sentences = [(example.replace(PHRASE, first), example.replace(PHRASE, second)) for first, second in both_ways]
    chances = dict(zip(both_ways, entailment(sentences), strict=True))

    def checked(derivation: Derivation, edit: Edit) -> Edit:
        phrases = _noun_phrases(derivation, edit)
        if phrases is None or (edit.kind != Kind.SUBSTITUTION and not is_safe(edit)):
            return edit
        if not example:
            return edit._replace(change=None) if edit.kind == Kind.INSERTION else edit
        wider, narrower = chances[phrases], chances[phrases[::-1]]
        if edit.change is None:
            return edit._replace(change=_change(wider, narrower))
        is_vetoed = (wider if edit.change == Change.WIDER else narrower) < _needed(derivation, edit)
        return edit._replace(change=None) if is_vetoed else edit

    for reading, proposed in found:
        derivation = replace(proposed, edits=[checked(proposed, edit) for edit in proposed.edits])
        if _disagrees(reading, derivation) and derivation.label:
            clause = wording.sentence(reading.case.text, derivation.clause)
            reason, replacements = wording.explain(derivation), {reading.claim.tokens: clause}
            yield reading, Proof(LOGIC, derivation.label, reason, replacements, derivation.facts)


def _derivation(reading: Reading) -> Derivation | None:
    """Return a derivation that may know better than the model."""
    claim, text = reading.claim, reading.case.text
    is_whole = claim.parts == (claim.tokens,) and not claim.context
    derivation = derive(reading.case, claim.tokens) if is_whole and not reading.quoted else None
    if derivation is None or text.sentence_of(derivation.clause[0]) not in reading.passage:
        return None
    is_sure = all(edit.is_sure for edit in derivation.edits)
    return derivation if is_sure and any(map(_misleads_models, derivation.edits)) else None


def _misleads_models(edit: Edit) -> bool:
    """Tell whether an edit is under an operator or is one of "or". Any other the model reads better than a rule."""
    if (edit.kind, edit.change) == (Kind.INSERTION, Change.WIDER):
        return is_safe(edit)  # If a model accepts "no clue or idea" for "no clue", it has seen a synonym.
    return (edit.kind, edit.change) == (Kind.DELETION, Change.NARROWER) or not edit.context.is_plain


def _disagrees(reading: Reading, derivation: Derivation) -> bool:
    """Tell whether the proof would change the label.

    A contradiction stands, since the model may have seen an exception. But models take any two numbers to clash.
    """
    quantities = reading.case.text.quantity_at
    is_arithmetic = all(edit.kind == Kind.SUBSTITUTION and edit.head in quantities for edit in derivation.edits)
    return derivation.label not in (None, reading.model_label) and (
        is_arithmetic or reading.model_label != CONTRADICTION
    )


def _needed(derivation: Derivation, edit: Edit) -> float:
    """Return how surely the model must find that the narrower phrase of `edit` entails the wider."""
    if edit.kind == Kind.SUBSTITUTION:
        return MIN_CONFIRMED_FACT
    is_compound = any(derivation.case.hypothesis.words[token].relation == "compound" for token in edit.claimed)
    return MIN_CONFIRMED_COMPOUND if is_compound else MIN_ENTAILED


def _change(wider: float, narrower: float) -> Change | None:
    """Return what the claim's phrase is, given how surely the text's entails it and it entails the text's."""
    if max(wider, narrower) < MIN_ENTAILED or abs(wider - narrower) < MIN_LEAD:
        return None
    return Change.WIDER if wider > narrower else Change.NARROWER


def _noun_phrases(derivation: Derivation, edit: Edit) -> tuple[str, str] | None:
    """Return the text's and the claim's noun phrase, if `edit` changes a noun or a word before one, and is no lab's."""
    text, hypothesis = derivation.case.text, derivation.case.hypothesis
    if edit.kind != Kind.SUBSTITUTION:
        tree, tokens = (hypothesis, edit.claimed) if edit.kind == Kind.INSERTION else (text, edit.stated)
        if tree.words[edit.head].pos not in NOUNS or tree.words[tokens[-1]].relation not in _PRENOMINAL:
            return None
        phrases = (tree.words[edit.head].form, wording.phrase(tree, [*tokens, edit.head]))
        return phrases if edit.kind == Kind.INSERTION else (phrases[1], phrases[0])
    if (edit.fact and (edit.fact.imported or edit.change == Change.SAME)) or text.words[edit.head].pos == "PROPN":
        return None
    stated, claimed = _with_noun(text, edit.stated), _with_noun(hypothesis, edit.claimed)
    return (stated, claimed) if stated and claimed and edit.head not in text.quantity_at else None


def _with_noun(tree: Tree, tokens: Sequence[int]) -> str:
    """Return a noun phrase, with its noun if `tokens` only stand before one, or "" for any other phrase."""
    last = tree.words[tokens[-1]]
    whole = [*tokens, last.head] if last.relation in _PRENOMINAL else tokens
    return wording.phrase(tree, whole) if tree.words[whole[-1]].pos in NOUNS else ""
