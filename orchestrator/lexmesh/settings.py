"""The settings that the commands and the client share, and the TOML file that may hold them."""

import dataclasses
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexmesh_core.errors import InputError
from lexmesh_core.languages import DEFAULT_LANGUAGE
from lexmesh_core.limits import TERM_CHARACTERS, check_language, check_probability, check_string
from lexmesh_core.lookups import IMPORT_PREFIX, NO_IMPORT
from lexmesh_core.paths import home_dir
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.judges import check_judge
from lexmesh_services.mesh.addresses import is_address
from lexmesh_services.runtime.registry import contract_named
from lexmesh_services.service import CPU, ENGINES, LLM, ONNX, TRANSFORMERS, Backend, Llm

MAX_LLM_CONCURRENCY = 64
_LLM_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w.~%/:@+=-]*)?", re.ASCII)


@dataclasses.dataclass(frozen=True)
class Settings:
    """The validated settings of a client or a server."""

    lang: str = DEFAULT_LANGUAGE
    detect_language: bool = True  # If True, `lang` is only presumed. Naming a language turns it off.
    judge: str = ""  # Empty for the default of whichever node judges.
    model: str = ""  # Empty for the default of whichever node runs the neural service.
    engine: str = ""  # Empty for "onnx" if that can run the model on `device`, and otherwise "transformers".
    device: str = CPU  # Of the neural service, if it runs in this process.
    mesh: str = ""  # Empty to run the services in this process.
    use: Mapping[str, str] = dataclasses.field(default_factory=dict)  # HOST:PORT by service.
    peer: Sequence[str] = dataclasses.field(default_factory=list)  # HOST:PORT of members that introduce the rest.
    mdns: bool = True  # False to find servers by `peer` alone.
    allow_degraded: bool = False
    # Members, or imports as MEMBER/NAME or NAME. If the first is given, no other imports count.
    only_imports: Sequence[str] | None = None
    without_imports: Sequence[str] = dataclasses.field(default_factory=list)
    four_way: bool = False  # True to judge entailed pairs the other way round too, and give each verdict a relation.
    min_support: float | None = None  # The `support` that a claim needs to be SUPPORTED. None leaves it to the judge.
    repair: bool = False  # True to give each checked answer as `repaired` too.
    citations: bool = True  # False to take no claim of an answer to cite anything.
    cache: bool = True  # False to neither reuse nor keep results, here or on the servers that are called.
    disk_cache_mb: int = 1_000  # 0 keeps results in memory only, as a server always does.
    timeout: float = 600.0  # Seconds for one call to another process.
    wikipedia_api: str = ""  # The api.php to ask about unknown names. Empty, so that no name leaves the machine.
    wikipedia_contact: str = ""  # An email address or a URL, which Wikimedia asks of every client.
    llm_url: str = ""  # Where an OpenAI-compatible API starts. Empty, so that no claim goes for a second opinion.
    llm_model: str = ""
    llm_share: float = 0.25  # About how many of the claims go there. With 0, none does, even from a mesh's server.
    llm_concurrency: int = 4  # Requests that this process has under way at once.

    def __post_init__(self) -> None:
        check_language(self.lang)
        if self.judge and not (self.mesh or self.peer or "entailment" in self.use):  # A server may have others.
            check_judge(self.judge)
        if self.engine not in ("", *ENGINES):
            raise InputError(f"There is no engine called {self.engine!r}. Pass {' or '.join(ENGINES)} to --engine.")
        if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", self.device):
            raise InputError(f"{self.device!r} is not a device. Pass cpu, cuda or cuda:NUMBER to --device.")
        if self.engine == ONNX and self.device != CPU:
            raise InputError("The ONNX engine runs only on the CPU. Leave out --engine or --device.")
        if self.min_support is not None:
            check_probability(self.min_support, "--min-support")
        if self.disk_cache_mb < 0:
            raise InputError("disk_cache_mb must be a number of megabytes, or 0 to keep the cache in memory.")
        if not self.timeout > 0:
            raise InputError("The timeout must be a positive number of seconds.")
        if self.wikipedia_api and not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?/[!-~]*", self.wikipedia_api):
            raise InputError("--wikipedia-api takes a URL, such as https://en.wikipedia.org/w/api.php.")
        if self.wikipedia_api and not re.fullmatch(r"[!-~][ -~]*", self.wikipedia_contact):
            raise InputError("Wikimedia asks whom to contact. Pass an email address or a URL to --wikipedia-contact.")
        self._check_llm()
        for service, address in self.use.items():
            contract_named(service)
            if not is_address(str(address)):
                raise InputError(f"{address!r} is not an address. Write --use {service}=HOST:PORT.")
        for name in ("peer", "only_imports", "without_imports"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, [value])
        if self.only_imports is not None and not self.only_imports:  # A request cannot tell an empty list from none.
            object.__setattr__(self, "only_imports", [NO_IMPORT])
        for name in (*(self.only_imports or ()), *self.without_imports):
            check_string(name, "name of an import", TERM_CHARACTERS)
        for address in self.peer:
            if not is_address(str(address)):
                raise InputError(f"{address!r} is not an address. Write --peer HOST:PORT, with a name or IPv4 host.")

    def _check_llm(self) -> None:
        check_probability(self.llm_share, "--llm-share")
        if type(self.llm_concurrency) is not int or not 1 <= self.llm_concurrency <= MAX_LLM_CONCURRENCY:
            raise InputError(f"--llm-concurrency takes a number from 1 to {MAX_LLM_CONCURRENCY}.")
        if self.llm_url and not _LLM_URL.fullmatch(self.llm_url):  # It is not quoted, since it may hold a key.
            raise InputError(
                "--llm-url takes a URL such as http://127.0.0.1:11434/v1, with its scheme, no password and no query. "
                "A key goes in LEXMESH_LLM_API_KEY."
            )
        if bool(self.llm_url) != bool(self.llm_model):
            raise InputError("A second opinion needs both --llm-url and --llm-model, the name that the server knows.")

    @property
    def llm(self) -> Llm | None:
        if not (self.llm_url and self.llm_share):
            return None
        return Llm(self.llm_url, self.llm_model, self.llm_share, self.llm_concurrency, self.timeout)

    @property
    def backend(self) -> Backend:
        return Backend(self.engine if self.device == CPU else TRANSFORMERS, self.device)

    def options(self, without: Sequence[str] = ()) -> Options:
        """Return the settings that travel with a request. `without` names the components to leave out."""
        without = without if self.llm_share else [*without, LLM]
        return Options(
            language=self.lang,
            detect_language=self.detect_language,
            allow_degraded=self.allow_degraded,
            without=[*without, *(IMPORT_PREFIX + name for name in self.without_imports)],
            model=self.model,
            only_imports=self.only_imports,
        )

    def replacing(self, **overrides: Any) -> "Settings":
        """Return these settings, replaced by those of `overrides` that are not None."""
        given = {name: value for name, value in overrides.items() if value is not None}
        return dataclasses.replace(self, **_naming(given)) if given else self

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> "Settings":
        """Return the settings in the file, replaced by those of `overrides` that are not None.

        The current folder is never searched for a file, since one found there could redirect text.
        """
        named = config or os.environ.get("LEXMESH_CONFIG")
        path = Path(named) if named else home_dir() / "config.toml"
        values = _read(path) if named or path.exists() else {}
        return cls(**_naming(values) | _naming({name: value for name, value in overrides.items() if value is not None}))


def _naming(given: dict[str, Any]) -> dict[str, Any]:
    """Return settings in which a language that is `given` is obeyed, unless they say otherwise."""
    return {"detect_language": False, **given} if "lang" in given else given


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the settings in {path}: {error}") from error
    defaults = dataclasses.asdict(Settings(min_support=0.5, only_imports=[]))  # Each shows its type.
    values = {name.replace("-", "_"): value for name, value in table.items()}
    for name, value in values.items():
        if name not in defaults:
            raise InputError(f"{path} sets {name!r}, which is no setting. The settings are: {', '.join(defaults)}.")
        kind = type(defaults[name])
        if not isinstance(value, (int, float) if kind is float else kind):
            raise InputError(f"In {path}, {name} must be of type {kind.__name__}, as in docs/cli.md.")
    return values
