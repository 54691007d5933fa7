"""The tools `check`, `entail` and `lookup`. They read no file, and change nothing."""

import os
import re
from collections.abc import Callable, Hashable
from enum import StrEnum
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field

from lexmesh.client import Client
from lexmesh.io.remedies import for_program
from lexmesh.mcp.arguments import StrictServer
from lexmesh.mcp.background import BackgroundJobs
from lexmesh.mcp.results import CheckResult, EntailResult, LookupResult
from lexmesh.mcp.tracing import trace_tools
from lexmesh.resources.lookups import LOOKUP_KINDS
from lexmesh.results import Failure
from lexmesh_core.distribution import VERSION
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_dbs.packs import languages

T = TypeVar("T")

PATIENCE_S = 25.0  # Clients commonly give up on a call after 30 or 60 seconds.
GRACE_S = 2.0  # For work to stop once the client has gone. A host soon kills a server that stays.
INSTRUCTIONS = (
    "Before you give an answer that rests on documents, call `check` with the answer and the passages that you used. "
    "Mend or drop each claim that it lists. It judges by the sources alone, not by what is true."
)
STILL_WORKING = (
    "Still working: the first use downloads and converts a model, and long sources take time. "
    "The work goes on, so call again with the same arguments to get the result."
)

Language = Annotated[str | None, Field(description="A language code, such as en, de or zh. Default: detected.")]
OnlyImports = Annotated[
    list[str] | None, Field(description='If given, no other imports count: members, MEMBER/NAME, NAME or "none".')
]
WithoutImports = Annotated[list[str] | None, Field(description="Members or imports to leave out.")]
LookupKind = StrEnum("LookupKind", list(LOOKUP_KINDS))  # type: ignore[misc]


class Source(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str | int | None = Field(None, description="The name by which the answer cites it. Default: its number.")
    text: str | None = None
    data: Any = Field(None, description="Any JSON value, such as a tool's result, in place of `text`.")
    title: str | None = None
    metadata: dict[str, Any] | None = Field(None, description="What else is known of it, such as its date or address.")


class Message(BaseModel):
    role: str = Field(description='"user" or "assistant".')
    content: str | list[Any] | None = None


def serve(client: Client) -> None:
    """Answer on standard input and output until the other side hangs up."""
    jobs = BackgroundJobs(PATIENCE_S)
    jobs.start(lambda: client.entail("1.", "2."))  # So that downloads begin now. A real call reports any failure.
    make_server(client, jobs).run("stdio")
    if not jobs.stop(GRACE_S):  # A download cannot be stopped, and native code would abort as Python shut down.
        os._exit(0)


def make_server(client: Client, jobs: BackgroundJobs | None = None) -> MCPServer:
    """Return a server whose tools call `client`, and answer in time even if only to ask for more."""
    # At its usual level the SDK logs why a call was refused, which may quote the caller's text.
    server = StrictServer("lexmesh", instructions=INSTRUCTIONS, version=VERSION, log_level="ERROR")
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False))
    background = jobs or BackgroundJobs(PATIENCE_S)

    def language(tag: str | None) -> str | None:
        """Return the language of a tag such as en-US, unless there is a pack for the whole tag."""
        return tag if not tag or tag in (client.settings.lang, *languages()) else re.split("[-_]", tag)[0].lower()

    async def run(key: Hashable, work: Callable[[], T]) -> T:
        try:
            result = await background.run(key, work)
        except LexmeshError as error:
            raise ToolError(for_program(str(error))) from None
        if result is None:
            raise ToolError(STILL_WORKING)
        return result

    @tool
    async def check(
        answer: Annotated[str | int | float, Field(description="It may cite sources as [1] or [their-id].")],
        sources: Annotated[list[str | Source], Field(description="Their texts, not paths or URLs. Numbered from 1.")],
        question: Annotated[str, Field(description='What was asked. An answer like "40" needs it.')] = "",
        history: Annotated[list[Message] | None, Field(description="The messages before the question.")] = None,
        source_ids: Annotated[list[str | int] | None, Field(description="An id for each source.")] = None,
        min_support: Annotated[float | None, Field(description="The probability that SUPPORTED needs.")] = None,
        repair: Annotated[bool | None, Field(description="Also give the answer without its failed claims.")] = None,
        lang: Language = None,
        only_imports: OnlyImports = None,
        without_imports: WithoutImports = None,
    ) -> CheckResult:
        """Check each claim and citation of an answer against its sources, and list those that do not hold."""
        given = [source if isinstance(source, str) else source.model_dump(exclude_unset=True) for source in sources]
        imports = (only_imports, without_imports)
        row = {"answer": answer, "sources": given, "source_ids": source_ids, "question": question, "history": history}

        def work() -> CheckResult:
            rows = [{**row, "lang": language(lang)}]
            (result,) = client.choosing(*imports).check_batch(rows, min_support=min_support, repair=repair)
            if isinstance(result, Failure):
                raise InputError(result.error)
            return CheckResult.of(result)

        return await run(("check", repr(row), lang, min_support, repair, repr(imports)), work)

    @tool
    async def entail(
        text: Annotated[str, Field(description="What is taken to be true.")],
        hypothesis: Annotated[str, Field(description="What may follow from it.")],
        lang: Language = None,
        only_imports: OnlyImports = None,
        without_imports: WithoutImports = None,
    ) -> EntailResult:
        """Judge whether a text entails a hypothesis, contradicts it or leaves it unknown, and say why."""
        imports = (only_imports, without_imports)
        return await run(
            ("entail", text, hypothesis, lang, repr(imports)),
            lambda: EntailResult.of(client.choosing(*imports).entail(text, hypothesis, lang=language(lang))),
        )

    @tool
    async def lookup(
        kind: Annotated[LookupKind, Field(description="`background` has places and names.")],
        term: Annotated[str, Field(description="A word in any form, a phrase or a name.")],
        pos: Annotated[str, Field(description="Only as a NOUN, VERB, ADJ or ADV.")] = "",
        relation: Annotated[str, Field(description="Only these links, such as synonym or hypernym.")] = "",
        sense: Annotated[str, Field(description="Only this sense, such as car.n.01.")] = "",
        senses: Annotated[bool, Field(description="List only the senses, with no facts.")] = False,
        to: Annotated[str, Field(description="The language of translations.")] = "",
        lang: Language = None,
        only_imports: OnlyImports = None,
        without_imports: WithoutImports = None,
    ) -> LookupResult:
        """Look a term up in the lexical resources and imported terminologies, with the source of each fact."""
        options = {"pos": pos, "relation": relation, "sense": sense, "to": language(to), "lang": language(lang)}
        imports = (only_imports, without_imports)
        return await run(
            ("lookup", kind, term, senses, repr(options), repr(imports)),
            lambda: LookupResult.of(
                client.choosing(*imports).lookup(kind, term, senses=True, **options), with_facts=not senses
            ),
        )

    trace_tools(server, [check.__name__, entail.__name__, lookup.__name__])
    return server
