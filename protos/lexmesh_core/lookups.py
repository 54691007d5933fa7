"""The client through which complex services query the lookup services: each term once, in as few calls as possible."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from lexmesh_core import limits
from lexmesh_core.contracts import Caller, LookupContract
from lexmesh_core.errors import UnavailableError
from lexmesh_protos.v1.lookup_pb2 import Fact, LookupRequest, LookupResponse, Mention, Words
from lexmesh_protos.v1.transformation_pb2 import Options

Query = tuple[str, str]  # A term and its part of speech.

# A common verb has a few hundred facts, and the reply must stay within the size of a message.
QUERIES_PER_CALL = 2_000
IMPORT_PREFIX = "import:"  # Before the name of an import in `Options.without`.


class Lookups:
    """The lookups of one request, and the services that it had to do without."""

    def __init__(self, mesh: Caller, options: Options) -> None:
        self._mesh = mesh
        self._options = options
        self.degraded: list[str] = []

    def ask(
        self, service: LookupContract, queries: Iterable[Query], among: Collection[str] | None = None
    ) -> dict[Query, Sequence[Fact]]:
        """Return the facts of those `queries` that have any. With `among`, facts with other values may be missing."""
        if among is not None and not among:
            return {}
        distinct = [query for query in dict.fromkeys(queries) if limits.is_term(query[0])]
        facts_by_query = {}
        for start in range(0, len(distinct), QUERIES_PER_CALL):
            batch = distinct[start : start + QUERIES_PER_CALL]
            request = LookupRequest(among=among)
            for term, pos in batch:
                request.queries.add(term=term, pos=pos)
            if (response := self._call(service, request)) is None:
                return {}
            facts_by_query.update(
                {query: facts for query, result in zip(batch, response.results, strict=True) if (facts := result.facts)}
            )
        return dict(facts_by_query)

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
        request.language, request.allow_degraded = options.language, options.allow_degraded
        request.without.extend(name[len(IMPORT_PREFIX) :] for name in options.without if name.startswith(IMPORT_PREFIX))
        try:
            response = self._mesh.call(service, request)
        except UnavailableError:
            if not options.allow_degraded:
                raise
            self.degraded.append(service.name)
            return None
        self.degraded += [name for name in response.degraded if name not in self.degraded]
        return response
