"""A node: the services that run in this process, and the way to those that do not."""

import dataclasses
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from lexmesh_core import tracing
from lexmesh_core.contracts import LOOKUPS, NEURAL, AnyContract, Caller, Contract, Request, Response, language_holder
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.distribution import IS_CLIENT_ONLY, VERSION, require_full_install
from lexmesh_core.errors import InputError
from lexmesh_core.limits import LIMITS
from lexmesh_core.lookups import ImportChoice
from lexmesh_core.paths import home_dir
from lexmesh_dbs.store_set import import_names
from lexmesh_protos.v1.check_pb2 import CheckResponse, ClaimStatus
from lexmesh_protos.v1.entailment_pb2 import EntailRequest
from lexmesh_protos.v1.lookup_pb2 import LookupResponse
from lexmesh_protos.v1.node_pb2 import DescribeResponse
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.judges import uses_model
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.cache import Cache, bypassing
from lexmesh_services.runtime.head_start import load_early, pairs_to_anticipate
from lexmesh_services.runtime.languages import languages_in, model_languages
from lexmesh_services.runtime.load import MAX_ADMITTED, LoadMeter
from lexmesh_services.runtime.losses import recording_losses
from lexmesh_services.runtime.registry import start_service
from lexmesh_services.runtime.traits import describe_judges, traits_of
from lexmesh_services.runtime.versions import ServiceVersions
from lexmesh_services.service import CPU, DEFAULT_BACKEND, TRANSFORMERS, Backend, Federate, Llm, Service, ServiceConfig

if TYPE_CHECKING:
    from lexmesh_services.basic.neural.service import Neural


class Node:
    """Routes each call to a local service or to `remote`. Both get the very same message.

    Local services start on first use. An embedded node starts a basic service for whatever
    language is asked for, and one with `languages` for those alone. With `federate`, its
    lookup services also answer from the resources of the rest of the mesh.
    """

    def __init__(
        self,
        local: Collection[AnyContract],
        remote: Caller | None,
        *,
        language: str,
        judge: str,
        model: str = "",
        wikipedia: tuple[str, str] = ("", ""),
        languages: Sequence[str] = (),
        federate: Federate = ServiceConfig.federate,
        with_private: bool = True,
        cache: Cache | None = None,
        backend: Backend = DEFAULT_BACKEND,
        llm: Llm | None = None,
    ) -> None:
        self.local = tuple(local)
        self.config = ServiceConfig(
            language, self, judge, model, wikipedia, federate, with_private, backend, llm, cache
        )
        self.meters = {contract: LoadMeter(contract.name) for contract in self.local}
        if NEURAL in self.local and backend.device != CPU:  # A GPU's batches are filled from all the calls that wait.
            self.meters[NEURAL] = LoadMeter(NEURAL.name, MAX_ADMITTED)
        self.remote, self._home = remote, home_dir()
        self.cache, self.versions = cache, ServiceVersions(self.config, self._serves)
        self.languages = tuple(languages)
        self._services: dict[tuple[AnyContract, str], Service] = {}
        self._starting: defaultdict[AnyContract, threading.Lock] = defaultdict(threading.Lock)

    def runs(self, contract: AnyContract) -> bool:
        """Tell whether `contract` is answered in this process."""
        return contract in self.local and not IS_CLIENT_ONLY

    def call(self, contract: Contract[Request, Response], request: Request) -> Response:
        """Answer `request` in this process if its service runs here, and otherwise through `remote`."""
        language = self._language_of(request)
        if self.remote is None and any(choice := ImportChoice.of(language_holder(request))):
            choice.check(import_names(), "on this machine")
        if self.remote is None or self._serves(contract, language):
            return self.handle(contract, request)
        check_deadline()
        with bypassing(self.cache is None):
            return self.remote.call(contract, request)

    def handle(self, contract: Contract[Request, Response], request: Request) -> Response:
        """Answer `request` in this process."""
        check_deadline()
        require_full_install(f"Running the {contract.name} service in this process", "call a mesh with --mesh")
        language = self._language_of(request)
        if not self._serves(contract, language):
            raise InputError(
                f"This {contract.name} service holds data for {', '.join(map(repr, self.languages))}, and the call is "
                f"in {language!r}. One language's words are not in another's resources, so mixing them would give "
                "wrong verdicts. Check --lang, or point at a server of that language."
            )

        def work(request: Request) -> Any:
            with self._model_ahead(contract, request):
                service = self.service(contract, language)
                return _look_up(service, request) if contract in LOOKUPS else service.handle(request)

        def version() -> str | None:
            """Return None for a refusal or a mixed pair. A version would download models that neither needs."""
            found = languages_in(request) if isinstance(request, EntailRequest) else [[language]]
            if not found or any(len(languages) > 1 for languages in found):
                return None
            try:
                versions = [self.versions.of(contract, each, getattr(request, "judge", "")) for (each,) in found]
            except InputError:  # The service will say so, for the rows that it concerns.
                return None
            return " ".join(map(str, versions)) if all(versions) else None

        with (
            self.meters[contract].measuring(),
            logs.request() as request_id,
            tracing.span(contract.name, {logs.REQUEST_ID_ATTRIBUTE: request_id}) as span,
        ):
            response = self.cache.answer(contract, request, version, work) if self.cache else work(request)
            if isinstance(response, CheckResponse):
                claims = _claims_by_status(request, response)
                self.meters[contract].count_claims(claims)
                span.set({f"lexmesh.claims.{status.lower()}": count for status, count in claims.items()})
            return cast(Response, response)

    def service(self, contract: AnyContract, language: str = "") -> Service:
        """Return the local service of `contract` for `language`, starting it on first use."""
        key = (contract, language if language and contract.is_basic else self.config.language)
        if key not in self._services:
            with self._starting[contract]:
                if key not in self._services:
                    service = start_service(contract, dataclasses.replace(self.config, language=key[1]))
                    if self.languages:
                        service.prepare()
                    self._services[key] = service
        return self._services[key]

    def services(self) -> list[tuple[AnyContract, Service]]:
        """Start and return every local service. A basic one is listed once for each language."""
        return [
            (contract, self.service(contract, language))
            for contract in self.local
            for language in (self.languages if contract.is_basic else ()) or [self.config.language]
        ]

    def describe(self) -> DescribeResponse:
        """Return the version, the limits, and the resources, traits and load of each local service."""
        description = DescribeResponse(version=VERSION, limits=LIMITS)
        for contract, service in self.services():
            description.services.add(
                name=contract.name,
                language=service.config.language,
                resources=service.resources(),
                lexicon=service.lexicon(),
                note=service.note(),
                calls=[called.name for called in contract.calls],
                load=self.meters[contract].read(),
                traits=traits_of(contract, service.config),
                judges=describe_judges(self._home) if contract.takes_judge else (),
                default_judge=self.config.judge if contract.takes_judge else "",
            )
        return description

    def _model_ahead(self, contract: AnyContract, request: Any) -> AbstractContextManager[None]:
        """Return a context for a call, in which the model loads or reads on another core while the parser works."""
        needs_model = contract.takes_judge and uses_model(request.judge or self.config.judge)
        languages = model_languages(request) if needs_model and self.config.backend.engine != TRANSFORMERS else []
        if len(languages) != 1 or not self._serves(NEURAL, language := languages[0]):
            return nullcontext()
        if (neural := self._services.get((NEURAL, language))) is None:
            load_early(language, self.config.model, partial(self.service, NEURAL, language))
        elif self.meters[contract].running + self.meters[NEURAL].running == 1:
            return cast("Neural", neural).anticipating(pairs_to_anticipate(request))
        return nullcontext()

    def _serves(self, contract: AnyContract, language: str) -> bool:
        is_foreign = contract.is_basic and self.languages and language not in self.languages
        return contract in self.local and not is_foreign

    def _language_of(self, request: Any) -> str:
        """Return the request's language. If it names none, presume this node's, so that nested calls have one."""
        holder = language_holder(request)
        if not holder.language:
            holder.language = self.config.language
            if isinstance(holder, Options):
                holder.detect_language = True
        return str(holder.language)


def _claims_by_status(request: Any, response: CheckResponse) -> Counter[str]:
    """Count the claims of the answers that are whole. One that is streamed has all of its claims in its last call."""
    whole = (
        result for given, result in zip(request.answers, response.results, strict=True) if not given.growth.is_open
    )
    return Counter(ClaimStatus.Name(claim.status) for result in whole for claim in result.claims)


def _look_up(service: Service, request: Any) -> LookupResponse:
    with recording_losses(request.allow_degraded) as lost:
        response = cast(LookupResponse, service.handle(request))
    response.degraded.extend(sorted(set(lost)))
    return response
