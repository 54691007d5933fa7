"""Following kinds to any depth: through the concepts of terminologies, a lab's tables and the built-in wordnet.

Within a terminology a chain goes from concept to concept, so two concepts that share a label stay apart. From one
resource to another it goes by the label.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from lexmesh_core.deadlines import check_deadline
from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, EntrySource, Relation, Store
from lexmesh_services.basic.sources import Sources, withdrawal_of

MIN_CHAIN_SCORE = 0.4  # Of a chain, as of a wordnet's own links.
MIN_BUILT_IN_SCORE = 0.82  # For a wordnet's link to be part of a chain. Below it is a word's second or third sense.
MAX_VIA = 20  # Of a longer chain, only the two ends are shown.

STORED_ONLY = frozenset({Relation.CONCEPT, Relation.LABEL, Relation.PREFERRED, Relation.BROADER})
_SAME = (Relation.SYNONYM, Relation.IS)
_FOLLOWED = frozenset({*STORED_ONLY, *_SAME, Relation.HYPERNYM})
_TERM = -1  # In place of a store's number, for a node that is a term and not one store's concept.

_Node = tuple[int, str]


class Chain(Entry):
    """An entry that follows from several stored ones."""

    via: Sequence[str] = ()  # The terms between its two ends.
    spelling: str = ""  # How a terminology writes the term that it starts from.
    withdrawal: Entry | None = None  # Of one of its links. Such a chain does not hold.


class _Step(NamedTuple):
    store: int
    entry: Entry
    target: _Node


class _Path(NamedTuple):
    """A step, with all that came before it."""

    step: _Step
    before: "_Path | None"
    score: float
    pos: str
    is_kind: bool  # Whether any step so far went up.
    renamings: int  # The steps to another name since the last step up.
    withdrawal: Entry | None  # Of the first step that is withdrawn.

    @property
    def priority(self) -> tuple[bool, float]:
        """Paths that hold come first, so a withdrawn one is reported only where no other leads."""
        return self.withdrawal is not None, -self.score


class KindGraph:
    """The links that can be reached from some terms, read with one call to each store for each level."""

    def __init__(self, home: Sources, wordnet: Sources, tables: Sources) -> None:
        """Chains start in `home`, which is one of the sources of synonyms, `wordnet`, and of background, `tables`."""
        self._service = home.service
        self._stores: list[tuple[str, EntrySource]] = [
            (sources.service, store) for sources in (wordnet, tables) for store in sources.imported
        ]
        self._imports = range(len(self._stores))
        self._stores += ((wordnet.service, store) for store in wordnet.built_in)
        self._steps: defaultdict[_Node, list[_Step]] = defaultdict(list)
        self._placed: set[_Node] = set()  # The concepts that have a broader one.
        self._withdrawals: defaultdict[str, list[Entry]] = defaultdict(list)

    def chains(self, keys: Collection[str], nouns: Collection[str], among: Collection[str]) -> Iterator[Chain]:
        """Yield the synonyms and kinds of `keys` that take more than one stored link, if their value is in `among`.

        Only for the keys in `nouns` may a chain start in a built-in store.
        """
        if not self._imports:
            return
        first = {
            number: keys if number in self._imports else nouns
            for number, (service, _) in enumerate(self._stores)
            if service == self._service
        }
        self._load(first)
        for key in keys:
            if steps := self._steps.get((_TERM, key)):
                yield from self._walk(key, (step for step in steps if self._may_start(step, first)), among)

    def _may_start(self, step: _Step, first: dict[int, Collection[str]]) -> bool:
        is_noun = step.entry.pos in ("", "NOUN", "PROPN")
        return step.entry.term in first.get(step.store, ()) and (step.store in self._imports or is_noun)

    def _load(self, first: dict[int, Collection[str]]) -> None:
        read: defaultdict[int, set[str]] = defaultdict(set)
        level = {number: self._read(number, keys) for number, keys in first.items() if number in self._imports}
        for number in level:
            read[number].update(first[number])
        level |= {number: self._links_to_imports(number, first[number]) for number in first if number not in level}
        while level:
            check_deadline()
            pending: defaultdict[int, set[str]] = defaultdict(set)
            for number, entries in level.items():
                self._placed.update((number, entry.term) for entry in entries if entry.relation == Relation.BROADER)
                for entry in entries:
                    if not entry.score:
                        self._withdrawals[entry.term].append(entry)
                    elif entry.relation in _FOLLOWED and (number in self._imports or entry.score >= MIN_BUILT_IN_SCORE):
                        step = self._add(number, entry)
                        for following in self._stores_after(step):
                            pending[following].add(step.target[1])
            level = {
                number: self._read(number, new) for number, keys in pending.items() if (new := keys - read[number])
            }
            for number in level:
                read[number] |= pending[number]

    def _read(self, number: int, keys: Collection[str], among: Collection[str] = ()) -> list[Entry]:
        service, store = self._stores[number]
        return store.find(service, keys, among) if keys else []

    def _links_to_imports(self, number: int, keys: Collection[str]) -> list[Entry]:
        """Return a built-in store's links from `keys`, without most of the many that lead to no term of an import."""
        service, store = self._stores[number]
        if not isinstance(store, Store):
            return self._read(number, keys)
        nouns = store.nouns_by_value(service, keys, MIN_BUILT_IN_SCORE) if keys else {}
        values = set(map(fold, nouns))
        known = {entry.term for imported in self._imports for entry in self._read(imported, values)}
        leading = {noun for value in nouns if fold(value) in known for noun in nouns[value]}
        return [entry for entry in self._read(number, leading, known) if fold(entry.value) in known]

    def _add(self, store: int, entry: Entry) -> _Step:
        is_from_concept = entry.relation in STORED_ONLY and entry.relation != Relation.CONCEPT
        is_to_concept = entry.relation in (Relation.CONCEPT, Relation.BROADER)
        step = _Step(store, entry, (store, entry.value) if is_to_concept else (_TERM, fold(entry.value)))
        self._steps[store if is_from_concept else _TERM, entry.term].append(step)
        return step

    def _stores_after(self, step: _Step) -> Sequence[int]:
        """Return the stores whose links may follow `step`. A built-in store holds its own chains already."""
        store, entry, target = step
        if target[0] != _TERM:
            return (store,)
        if store not in self._imports:
            return self._imports
        # "CAT" is no cat. And where a terminology says what "orange" is a kind of, a wordnet's is another thing.
        is_placed = entry.relation in STORED_ONLY and (store, entry.term) in self._placed
        stores = self._imports if is_placed or is_acronym(entry.value) else range(len(self._stores))
        return [number for number in stores if number != store] if entry.relation in STORED_ONLY else stores

    def _walk(self, key: str, first: Iterable[_Step], among: Collection[str]) -> Iterator[Chain]:
        """Yield the best chain from `key` to each term. No node is left twice in one state, so cycles end."""
        order = itertools.count()
        starts = (self._extended(None, step) for step in first)
        queue = [(path.priority, next(order), path) for path in starts if path]
        heapq.heapify(queue)
        left, reported = set(), set()
        while queue:
            path = heapq.heappop(queue)[2]
            store, _, node = path.step
            is_term = node[0] == _TERM
            state = (node, store, path.pos, path.is_kind, path.renamings)
            if state in left or node == (_TERM, key):
                continue
            left.add(state)
            if is_term and path.before and (not among or node[1] in among):
                is_direct = path.before.before is None and path.step.entry.relation == Relation.LABEL
                if (path.is_kind or is_direct) and (result := (node, path.pos, path.is_kind)) not in reported:
                    reported.add(result)
                    yield self._chain(key, path)
            if steps := self._steps.get(node):
                stores = self._stores_after(path.step)
                for step in steps:
                    is_dead_end = among and step.target[1] not in among and step.target not in self._steps
                    if step.store in stores and not is_dead_end and (longer := self._extended(path, step)):
                        heapq.heappush(queue, (longer.priority, next(order), longer))

    def _extended(self, path: _Path | None, step: _Step) -> _Path | None:
        """Return `path` made longer by `step`, or None if that proves nothing."""
        entry = step.entry
        score, pos, is_kind, renamings, withdrawal = path[2:] if path else (1.0, "", False, 0, None)
        score *= entry.score
        if entry.relation == Relation.CONCEPT and any(earlier.store == step.store for earlier in _steps_back(path)):
            return None  # It would come back to a terminology as another concept than it left.
        if entry.relation in (Relation.HYPERNYM, Relation.BROADER):
            is_kind, renamings = True, 0
        elif entry.relation in (*_SAME, Relation.CONCEPT):
            renamings += 1
        # Two names for a third need not be each other's: that is what makes a name ambiguous.
        is_vague = renamings > 1 and step.target[0] == _TERM
        tag = "NOUN" if entry.pos == "PROPN" else entry.pos
        is_name = entry.pos == "PROPN" and path and path.step.entry.value.islower()
        is_other_word = path and tag and (is_name or tag != (pos or "NOUN"))
        if is_vague or is_other_word or score < MIN_CHAIN_SCORE or entry.relation == Relation.PREFERRED:
            return None
        if self._withdrawals and not withdrawal:
            withdrawal = self._withdrawal_of(path, step)
        return _Path(step, path, score, pos or tag, is_kind, renamings, withdrawal)

    def _withdrawal_of(self, path: _Path | None, step: _Step) -> Entry | None:
        relation = step.entry.relation
        if relation == Relation.BROADER and path:
            terms, values = map(self._labels, (path.step.target, step.target))
            relation = Relation.HYPERNYM
        elif relation == Relation.LABEL and path:
            entering = next(earlier for earlier in _steps_back(path) if earlier.entry.relation == Relation.CONCEPT)
            terms, values = (
                self._forms(entering.target, entering.entry.term),
                self._forms(path.step.target, step.target[1]),
            )
            relation = Relation.SYNONYM if entering is path.step else Relation.HYPERNYM
        else:
            terms, values = [step.entry.term], [step.target[1]]
        zeros = [zero for term in terms for zero in self._withdrawals.get(term, ())]
        return next(filter(None, (withdrawal_of(zeros, relation, value) for value in values if zeros)), None)

    def _labels(self, concept: _Node) -> list[str]:
        return [step.target[1] for step in self._steps.get(concept, ()) if step.entry.relation == Relation.LABEL]

    def _forms(self, concept: _Node, key: str) -> list[str]:
        """Return the folded label `key` of a concept with its other forms, such as its singular."""
        labels = (step for step in self._steps[concept] if step.entry.relation == Relation.LABEL)
        originals = {step.target[1]: fold(step.entry.rewrite or step.entry.value) for step in labels}
        return [form for form, original in originals.items() if original == originals.get(key)]

    def _chain(self, key: str, path: _Path) -> Chain:
        steps = list(_steps_back(path))[::-1]
        first, value = steps[0], path.step.entry.value
        names: dict[str, str] = {}
        for step, following in itertools.pairwise(steps):
            if step.target[0] == _TERM:
                names[step.target[1]] = step.entry.value
            elif step.entry.relation == following.entry.relation == Relation.BROADER:
                preferred = (s for s in self._steps[step.target] if s.entry.relation == Relation.PREFERRED)
                names |= {label.target[1]: label.entry.value for label in preferred}
        via = list(names.values())
        # A concept's id is on the link that enters it.
        cited = (step.entry.source for step in steps if step.entry.relation not in STORED_ONLY - {Relation.CONCEPT})
        relation = Relation.HYPERNYM if path.is_kind else Relation.SYNONYM
        source = " + ".join(dict.fromkeys(cited))
        chain = Chain(
            self._service,
            key,
            relation,
            value,
            round(path.score, 2),
            first.entry.pos,
            source,
            marked=first.entry.marked,
        )
        chain.via = via if len(via) <= MAX_VIA else [*via[: MAX_VIA // 2], "…", *via[-MAX_VIA // 2 :]]
        chain.withdrawal = path.withdrawal
        if first.entry.relation == Relation.CONCEPT:
            spellings = (step.entry.value for step in self._steps[first.target] if step.target == (_TERM, key))
            chain.spelling = max(spellings, default="")  # One in lower case, if there is one.
        return chain


def _steps_back(path: _Path | None) -> Iterator[_Step]:
    while path:
        yield path.step
        path = path.before
