"""The client through which complex services query the lookup services: each term once, in as few calls as possible."""

from collections.abc import Collection, Iterable, Sequence

from lexmesh_core import limits
from lexmesh_core.contracts import Caller, LookupContract
from lexmesh_core.errors import UnavailableError
from lexmesh_protos.v1.lookup_pb2 import Fact, LookupRequest
from lexmesh_protos.v1.transformation_pb2 import Options

Query = tuple[str, str]  # A term and its part of speech.

# A common verb has a few hundred facts, and the reply must stay within the size of a message.
QUERIES_PER_CALL = 2_000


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
        if service.name in (*self._options.without, *self.degraded) or (among is not None and not among):
            return {}
        distinct = [query for query in dict.fromkeys(queries) if limits.is_term(query[0])]
        facts_by_query = {}
        for start in range(0, len(distinct), QUERIES_PER_CALL):
            batch = distinct[start : start + QUERIES_PER_CALL]
            request = LookupRequest(
                language=self._options.language, among=among, allow_degraded=self._options.allow_degraded
            )
            for term, pos in batch:
                request.queries.add(term=term, pos=pos)
            try:
                response = self._mesh.call(service, request)
            except UnavailableError:
                if not self._options.allow_degraded:
                    raise
                self.degraded.append(service.name)
                return {}
            self.degraded += [name for name in response.degraded if name not in self.degraded]
            facts_by_query.update(
                {query: facts for query, result in zip(batch, response.results, strict=True) if (facts := result.facts)}
            )
        return dict(facts_by_query)
