"""The client through which complex services query the lookup services: each term once, in as few calls as possible."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_core.contracts import SYNONYMS, Caller, LookupContract
from lexmesh_core.errors import InputError, UnavailableError
from lexmesh_protos.v1.lookup_pb2 import Fact, LookupRequest, LookupResponse, Mention, Reading, Sense, Usage, Words
from lexmesh_protos.v1.transformation_pb2 import Options

Query = tuple[str, str]  # A term and its part of speech.

# A common verb has a few hundred facts, and the reply must stay within the size of a message.
QUERIES_PER_CALL = 2_000
SENSE_QUERIES_PER_CALL = 500  # It has a hundred senses, too, and those have thousands of links.
IMPORT_PREFIX = "import:"  # Before the name of an import in `Options.without`.
NO_IMPORT = "none"  # In place of a name.


def names_of_import(name: str, members: Iterable[str]) -> set[str]:
    """Return what a caller may call the import `name` that `members` hold."""
    return {name}.union(*((member, f"{member}/{name}") for member in members))


class ImportChoice(NamedTuple):
    """Whose imports a caller wants to count."""

    only: Sequence[str] = ()  # If empty, everyone's.
    without: Sequence[str] = ()

    @classmethod
    def of(cls, holder: object) -> "ImportChoice":
        """Return the choice in a `LookupRequest` or in `Options`. Any other message makes none."""
        if isinstance(holder, LookupRequest):
            return cls(holder.only_imports, holder.without)
        if isinstance(holder, Options):
            imports = [name.removeprefix(IMPORT_PREFIX) for name in holder.without if name.startswith(IMPORT_PREFIX)]
            return cls(holder.only_imports, imports)
        return cls()

    def admits(self, name: str, members: Iterable[str] = ()) -> bool:
        """Tell whether the import `name`, which `members` hold, counts."""
        names = names_of_import(name, members)
        return names.isdisjoint(self.without) and not (self.only and names.isdisjoint(self.only))

    def check(self, known: Collection[str], where: str) -> None:
        """Raise `InputError` for a name that is not `known`, since a misspelt one would change verdicts unseen."""
        if unknown := [name for name in (*self.only, *self.without) if name not in known and name != NO_IMPORT]:
            choices = ", ".join([*sorted(known), NO_IMPORT])
            raise InputError(f"No import or member {where} is called {unknown[0]!r}. Choose from: {choices}.")


class Lookups:
    """The lookups of one request, and the services that it had to do without."""

    def __init__(self, mesh: Caller, options: Options) -> None:
        self._mesh = mesh
        self._options = options
        self.degraded: list[str] = []
        self.withdrawn: dict[tuple[str, str], Fact] = {}  # What was asked for and is withdrawn, by term and value.

    def ask(
        self,
        service: LookupContract,
        queries: Iterable[Query],
        among: Collection[str] | None = None,
        language: str = "",
    ) -> dict[Query, Sequence[Fact]]:
        """Return the facts of those `queries` that have any. With `among`, facts with other values may be missing."""
        if among is not None and not among:
            return {}
        distinct = [query for query in dict.fromkeys(queries) if limits.is_term(query[0])]
        facts_by_query: dict[Query, Sequence[Fact]] = {}
        for start in range(0, len(distinct), QUERIES_PER_CALL):
            batch = distinct[start : start + QUERIES_PER_CALL]
            request = LookupRequest(language=language, among=among)
            for term, pos in batch:
                request.queries.add(term=term, pos=pos)
            if (response := self._call(service, request)) is None:
                return {}
            for query, result in zip(batch, response.results, strict=True):
                if facts := result.facts:
                    facts_by_query[query] = facts
                for fact in result.withdrawn:
                    self.withdrawn[fact.term, fact.value] = fact
        return facts_by_query

    def senses(self, queries: Iterable[Query]) -> dict[Query, Sequence[Sense]]:
        """Return the senses of each query in the wordnet, the commonest first."""
        distinct = [query for query in dict.fromkeys(queries) if limits.is_term(query[0])]
        found = self._by_sense([{"term": term, "pos": pos} for term, pos in distinct], self._options.language)
        return dict(zip(distinct, found, strict=False))

    def words_of(self, senses: Iterable[str], language: str) -> dict[str, tuple[Sequence[str], str]]:
        """Return the words that `language` has for those ids of `senses` that it has any for, with their source."""
        found = self._by_sense([{"sense": id} for id in sorted(set(senses))], language)
        return {sense.id: (sense.links[0].values, sense.source) for each in found for sense in each}

    def _by_sense(self, queries: Sequence[dict[str, str]], language: str) -> Iterator[Sequence[Sense]]:
        for start in range(0, len(queries), SENSE_QUERIES_PER_CALL):
            batch = queries[start : start + SENSE_QUERIES_PER_CALL]
            response = self._call(SYNONYMS, LookupRequest(language=language, queries=batch, by_sense=True))
            yield from (result.senses for result in (response.results if response else ()))

    def readings(self, usages: Sequence[Usage]) -> Iterator[Reading]:
        """Yield whether each of `usages` has its term in the sense that it describes, until the service is missing."""
        for batch in limits.batches(usages, Usage.ByteSize, limits.TEXT_CHARACTERS, QUERIES_PER_CALL):
            response = self._call(SYNONYMS, LookupRequest(usages=batch))
            yield from response.readings if response else ()

    def is_without(self, component: str) -> bool:
        """Tell whether the request leaves out `component` on purpose."""
        return component in self._options.without

    def imports(self, service: LookupContract) -> Sequence[str]:
        """Return the names of the imports that `service` reads."""
        response = self._call(service, LookupRequest(with_imports=True))
        return response.imports if response else ()

    def mentions(self, service: LookupContract, passages: Sequence[Words]) -> Iterator[tuple[int, Mention]]:
        """Yield the terms of the imports of `service` in `passages`, each with the index of its passage."""
        first = 0
        for batch in limits.batches(passages, lambda words: len(words.forms), limits.WORDS_PER_SCAN, len(passages)):
            response = self._call(service, LookupRequest(passages=batch))
            yield from ((first + mention.passage, mention) for mention in (response.mentions if response else ()))
            first += len(batch)

    def _call(self, service: LookupContract, request: LookupRequest) -> LookupResponse | None:
        """Send `request`, or return None if the request does without `service`."""
        options = self._options
        if service.name in (*options.without, *self.degraded):
            return None
        request.language, request.allow_degraded = request.language or options.language, options.allow_degraded
        request.only_imports[:], request.without[:] = ImportChoice.of(options)
        try:
            response = self._mesh.call(service, request)
        except UnavailableError:
            if not options.allow_degraded:
                raise
            self.degraded.append(service.name)
            return None
        self.degraded += [name for name in response.degraded if name not in self.degraded]
        return response
