"""Words belong to their speaker, to their section and to their source."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lexmesh_protos.v1.parser_pb2 import BLOCK_HEADING
from lexmesh_services.judges.selection.index import words_of
from lexmesh_services.nlp.clauses import SUBJECTS, has_subject
from lexmesh_services.nlp.document import Document, Excerpt, Place
from lexmesh_services.nlp.sections import MODEL_NAME
from lexmesh_services.nlp.tree import Tree

MAX_REPLY_TOKENS = 8  # With its speaker's name. So short a sentence, as "I will" is, leans on the one before.


def said_by_others(claim: Tree, excerpt: Excerpt) -> Iterator[Place]:
    """Yield what cannot bear out a claim about what a speaker said or did: others' words that are not about them."""
    roots = [token for token, word in enumerate(claim.words) if word.head == token]
    subjects = [subject for root in roots for subject in claim.dependents(root, *SUBJECTS)]
    if any(has_subject(claim, other) for root in roots for other in claim.dependents(root, "conj", "advcl")):
        return  # Its other clause may rest on anyone's words.
    agents = {word for subject in subjects for word in words_of(claim.words[subject].form)}
    names = _names(claim) | agents
    for place in excerpt.starts:
        document = excerpt.documents[place.source]
        if document.segments[place.segment].speaker and any(agents & {*words_of(each)} for each in document.speakers):
            yield from [place] if not _concerns(document, place.segment, names) else ()


def _concerns(document: Document, index: int, names: set[str]) -> bool:
    """Tell whether a sentence is by or about one of `names`, or is what one of them answers."""
    segment, *following = document.segments[index : index + 2]
    replies = [each for each in following if not names.isdisjoint(words_of(each.speaker))]
    is_answered = any(
        each.tokens <= MAX_REPLY_TOKENS or segment.text.rstrip().endswith(("?", "？")) for each in replies
    )
    return is_answered or not names.isdisjoint(words_of(segment.text))


def in_other_editions(claim: str, excerpt: Excerpt) -> Iterator[Place]:
    """Yield the text of a source whose label is mostly another's, where the claim names that one and not this.

    "The 2025 policy" is not borne out by "Travel Policy 2023" if "Travel Policy 2025" is at hand.
    """
    named, labels = set(words_of(claim)), []
    for source, index in excerpt.starts:
        if kind := excerpt.documents[source].labels[index : index + 1]:
            labels.append((source, kind, set(words_of(excerpt.documents[source].segments[index].text))))
    others = {
        source
        for (source, kind, own), (_, other_kind, other) in itertools.permutations(labels, 2)
        if kind == other_kind and _is_named_instead(other, own, named)
    }
    return (place for place in excerpt.starts if place.source in others)


def in_other_sections(claim: Tree, excerpt: Excerpt) -> Iterator[Place]:
    """Yield the text under a heading that is mostly another's, where the claim names that one and not this.

    Nothing under "Branch Ulm" is said of the Trier branch, unless it names Trier or "Branch Trier" refers to it.
    """
    names, said = _names(claim) | _models(claim.text), set(words_of(claim.text))
    texts = {place: excerpt.documents[place.source].segments[place.segment].text for place in excerpt.starts if names}
    words, sections = {place: set(words_of(text)) for place, text in texts.items()}, _sections(excerpt, texts)
    for other, named in itertools.permutations(sections.keys() & texts.keys(), 2):
        is_like = _is_named_instead(words[named], words[other], names) and named not in sections[other]
        is_variant = _are_siblings(excerpt, named, other) and _is_a_variant(texts[named], texts[other], names, said)
        is_referred_to = any(words[other] - words[named] <= words[place] for place in sections[named])
        if (is_like or is_variant) and not is_referred_to:
            kept = {place for place in sections[other] - {other} if names & words[named] & words[place]}
            yield from sections[other] - kept - ({other} if kept else set())


def _sections(excerpt: Excerpt, places: Iterable[Place]) -> dict[Place, set[Place]]:
    """Return those of `places` that stand under each heading, with the heading itself."""
    sections = defaultdict[Place, set[Place]](set)
    for place in places:
        document = excerpt.documents[place.source]
        for above in (place.segment, *document.leads(place.segment)):
            if document.segments[above].kind == BLOCK_HEADING and above >= len(document.labels):
                sections[Place(place.source, above)].add(place)
    return sections


def _is_named_instead(title: set[str], other: set[str], named: set[str]) -> bool:
    """Tell whether two titles are mostly alike, and the words that set them apart are `named` for the first alone."""
    is_alike = len(title & other) >= len(title - other) > 0 and bool(other - title)
    return is_alike and title - other <= named and named.isdisjoint(other - title)


def _is_a_variant(title: str, other: str, names: set[str], said: set[str]) -> bool:
    """Tell whether a claim names `title`, and `other` is a longer name or another version: "X200 Pro", or "3.1.0"."""
    own, others = set(words_of(title)), set(words_of(other))
    if own < others:
        return bool(own & names) and said.isdisjoint(others - own)
    return bool(_models(title)) and _models(title) <= names and not _models(other) <= names


def _models(text: str) -> set[str]:
    return {word for name in MODEL_NAME.findall(text) for word in words_of(name)}


def _are_siblings(excerpt: Excerpt, first: Place, second: Place) -> bool:
    segments = excerpt.documents[first.source].segments
    return first.source == second.source and segments[first.segment].lead == segments[second.segment].lead


def _names(claim: Tree) -> set[str]:
    return {word for token, each in enumerate(claim.words) if claim.is_name(token) for word in words_of(each.form)}
