"""Chains of places that contain each other, kept clear of places that only share a name."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Relation
from lexmesh_dbs.wikipedia import AMBIGUOUS_SCORE, article_of
from lexmesh_services.basic.sources import Sources, in_force

MAX_STEPS = 4
MIN_PLACE_SCORE = 0.5  # Below it a name more often means another place, and a chain through it would mislead.
MIN_RIVAL_SHARE = 0.1  # Of the people who live in places of one name, for those in one container to make it ambiguous.

_FOLLOWING = {
    (Relation.IN, Relation.IN),
    (Relation.IN, Relation.IS),
    (Relation.IS, Relation.IN),
    (Relation.HYPERNYM, Relation.IN),
}


def of_one_article(name: str, entries: list[Entry]) -> list[Entry]:
    """Return the entries of one key, less those from articles whose titles differ from `name` by an accent or the like.

    If `name` is written as none of several such titles is, their entries stay, with a score that proves nothing.
    """
    titles = {title for entry in entries if (title := article_of(entry.source)) and fold(title) == entry.term}
    if len(titles) < 2:
        return entries
    meant = {title for title in titles if _spelling(title) == _spelling(name)}
    if len(meant) == 1:
        return [entry for entry in entries if article_of(entry.source) not in titles - meant]
    return [
        entry._replace(score=min(entry.score, AMBIGUOUS_SCORE)) if article_of(entry.source) in titles else entry
        for entry in entries
    ]


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("_", " ")


def add_containers(
    entries_by_key: dict[str, list[Entry]], sources: Sources, is_imported: Callable[[Entry], bool]
) -> None:
    """Add the containers that follow from chains of links: if a lab puts Velmora in Portugal, it is also in Europe.

    Built-in stores hold their own chains, made when it was still known which Georgia was meant. So one built-in link
    never follows another.
    """
    chains = [(entry, entry) for entries in entries_by_key.values() for entry in in_force(entries)]  # With last links.
    known = {(chain.term, article_of(chain.source), fold(chain.value)) for chain, _ in chains}
    gazetteer = _Gazetteer(sources)
    for _ in range(MAX_STEPS - 1):
        gazetteer.read(fold(chain.value) for chain, last in chains if sources.imported or is_imported(last))
        stated = defaultdict(list)  # The containers that one source gives for one place.
        for _, last in chains:
            if last.relation == Relation.IN and is_imported(last):
                stated[last.term, last.source].append(fold(last.value))
        longer = []
        for chain, last in chains:
            place = fold(chain.value)
            for link in of_one_article(chain.value, gazetteer.links.get(place, [])):
                reached = (chain.term, article_of(chain.source), fold(link.value))
                score = round(chain.score * link.score, 2)
                # Two names for a third need not be each other's: that is what makes a name ambiguous.
                follows = (chain.relation, link.relation) in _FOLLOWING and (is_imported(last) or is_imported(link))
                if not follows or score < MIN_PLACE_SCORE or reached in known or reached[2] == chain.term:
                    continue
                is_article = bool(article_of(last.source))
                is_doubtful = is_article or not is_imported(link)  # A lab that names a place twice means one place.
                peers = stated.get((last.term, last.source), ())
                if is_doubtful and not gazetteer.agrees(link, peers, is_article=is_article):
                    continue
                known.add(reached)
                source = chain.source if link.source in chain.source else f"{chain.source} + {link.source}"
                longer.append((link._replace(term=chain.term, score=score, source=source), link))
        chains = longer
        # A container's other names lead further, and are no news themselves: "Alabama in American".
        for chain, _ in chains:
            if chain.relation == Relation.IN:
                entries_by_key[chain.term].append(chain)


class _Gazetteer:
    """What the stores say of the places that chains have reached."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.links: dict[str, list[Entry]] = {}

    def read(self, names: Iterable[str]) -> None:
        """Fetch the links of the folded `names`."""
        new = set(names) - self.links.keys()
        found = self._sources.find(new)
        self.links |= {name: in_force(found.get(name, ())) for name in new}

    def agrees(self, link: Entry, stated: Sequence[str], *, is_article: bool) -> bool:
        """Tell whether `link` is about the place that a source means, given all the containers `stated` with it.

        The Perth of "Perth, Scotland" is not in Australia. A name that nothing confirms must not be ambiguous.
        """
        place = link.term
        # "Perth, Scotland" among the containers says which of the two is the smaller, and so has no say on the other.
        peers = [name for name in stated if name != place and ", " not in name and f"{name}, {place}" not in stated]
        around = {name: self._containers(name) for name in peers}
        around = {name: containers for name, containers in around.items() if place not in containers}
        located = {name: containers for name, containers in around.items() if containers}
        if link.relation == Relation.IS:
            return all(name in self._containers(place, MIN_PLACE_SCORE) for name in located)
        if located:
            container = fold(link.value)
            is_confirmed = all(name in self._containers(place, 1 - MIN_RIVAL_SHARE) for name in located)
            return is_confirmed or all(container in (name, *containers) for name, containers in located.items())
        shares = [fact.score for fact in self.links[place] if fact.relation == Relation.IN and fact.score < 1]
        if any(name not in self._containers(place) for name in around):  # It may lie in a place that nothing knows.
            return not shares
        return not (is_article and any(MIN_RIVAL_SHARE <= share <= 1 - MIN_RIVAL_SHARE for share in shares))

    def _containers(self, name: str, min_score: float = 0) -> set[str]:
        links = self.links.get(name, ())
        return {fold(link.value) for link in links if link.relation == Relation.IN and link.score >= min_score}
