"""The options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from lexmesh_core.distribution import require_full_install
from lexmesh_core.errors import InputError
from lexmesh_services.judges import JUDGES


def _check_html_path(path: Path | None) -> Path | None:
    """Check the path of --html before the work, which may be long.

    The suffix keeps a slip from overwriting the file of pairs.
    """
    if path:
        require_full_install("--html")
    if path and (path.suffix.lower() not in (".html", ".htm") or path.is_dir()):
        raise InputError(f"--html writes a web page, and {path} is not named like one. Pass a FILE.html.")
    if path and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(f"There is no folder {path.parent} that you can write in. Pass --html another path.")
    return path


Text = Annotated[str, typer.Argument(help="What is taken to be true.")]
Hypothesis = Annotated[str, typer.Argument(help="What may follow from the text.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Html = Annotated[
    Path | None, typer.Option(metavar="FILE", callback=_check_html_path, help="Also write one self-contained web page.")
]

# Each is None unless given, so that the settings file can supply it.
_SETTINGS: dict[str, Any] = {
    "lang": Annotated[
        str | None, typer.Option(metavar="CODE", help="Its code, such as de. Default: detected, or else en.")
    ],
    "judge": Annotated[str | None, typer.Option(metavar="NAME", help=f"How to decide: {', '.join(JUDGES)}.")],
    "model": Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A preset (default: large), a hub name, a folder or a FILE.toml."),
    ],
    "engine": Annotated[
        str | None, typer.Option(metavar="NAME", help="onnx or transformers. Default: onnx, if it can run the model.")
    ],
    "device": Annotated[
        str | None, typer.Option(metavar="NAME", help="Where the model runs: cpu (the default), cuda or cuda:NUMBER.")
    ],
    "mesh": Annotated[str | None, typer.Option(metavar="NAME", help="The mesh in which to find services.")],
    "use": Annotated[
        list[str] | None,
        typer.Option(metavar="SERVICE=HOST:PORT", help="Call a service at this address. Repeatable."),
    ],
    "peer": Annotated[
        list[str] | None,
        typer.Option(metavar="HOST:PORT", help="A server of the mesh, to ask for the rest. Repeatable."),
    ],
    "mdns": Annotated[bool | None, typer.Option("--mdns/--no-mdns", help="Find and announce servers by multicast.")],
    "allow_degraded": Annotated[
        bool | None,
        typer.Option("--allow-degraded", help="Go on without a lookup resource or an LLM that fails."),
    ],
    "only_imports": Annotated[
        list[str] | None,
        typer.Option(metavar="NAME…", help="Let only these imports count: a member, MEMBER/NAME, NAME or none."),
    ],
    "without_imports": Annotated[list[str] | None, typer.Option(metavar="NAME…", help="Leave these imports out.")],
    "four_way": Annotated[
        bool | None,
        typer.Option("--four-way", help="Also give the relation: forward, bidirectional, contradiction, independence."),
    ],
    "min_support": Annotated[
        float | None,
        typer.Option(metavar="P", help="The probability that SUPPORTED needs. Default: over 0.5, or the judge's own."),
    ],
    "repair": Annotated[bool | None, typer.Option("--repair", help="Give the answer without its failed claims.")],
    "citations": Annotated[bool | None, typer.Option("--citations/--no-citations", help="Check them. Default: on.")],
    "cache": Annotated[
        bool | None, typer.Option("--cache/--no-cache", help="Reuse and keep verdicts, parses and scores. Default: on.")
    ],
    "timeout": Annotated[float | None, typer.Option(metavar="SECONDS", help="For one remote call. Default: 600.")],
    "wikipedia_api": Annotated[
        str | None, typer.Option(metavar="URL", help="Send unknown names to this MediaWiki API. Default: never.")
    ],
    "wikipedia_contact": Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Your email address or URL, sent with --wikipedia-api.")
    ],
    "llm_url": Annotated[
        str | None,
        typer.Option(metavar="URL", help="Send unsure claims to this OpenAI-compatible API. Default: never."),
    ],
    "llm_model": Annotated[
        str | None, typer.Option(metavar="NAME", help="The model to ask there. The key is in LEXMESH_LLM_API_KEY.")
    ],
    "llm_share": Annotated[
        float | None, typer.Option(metavar="P", help="About how many claims to send, from 0 to 1. Default: 0.25.")
    ],
    "llm_concurrency": Annotated[int | None, typer.Option(metavar="N", help="Requests to it at once. Default: 4.")],
    "config": Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of these settings.")],
}

DISCOVERY_OPTIONS = ("mesh", "peer", "mdns")
CALL_OPTIONS = ("lang", *DISCOVERY_OPTIONS, "use", "cache", "timeout", "wikipedia_api", "wikipedia_contact")
LOOKUP_OPTIONS = (*CALL_OPTIONS, "allow_degraded", "only_imports", "without_imports")
MODEL_OPTIONS = ("model", "engine", "device")
LLM_OPTIONS = ("llm_url", "llm_model", "llm_share", "llm_concurrency")
JUDGE_OPTIONS = (*LOOKUP_OPTIONS, "judge", *MODEL_OPTIONS, *LLM_OPTIONS)

Overrides = dict[str, Any]
Command = Callable[..., None]


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command the options `names`, and pass it their values as one mapping, its first argument."""
    shared = [name for name in _SETTINGS if name in (*names, "config")]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            overrides = {name: arguments.pop(name) for name in shared}
            if "use" in overrides:
                overrides["use"] = _addresses(overrides["use"])
            command(overrides, **arguments)

        first = next(iter(inspect.signature(command).parameters))
        return with_options(run, {name: _SETTINGS[name] for name in shared}, instead_of=first)

    return decorate


def with_options(command: Command, options: dict[str, Any], *, instead_of: str) -> Command:
    """Have Typer see `options`, each None unless given, in place of one parameter of `command`."""
    kept = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != instead_of]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in options.items()
    ]
    command.__signature__ = inspect.Signature([*kept, *added])  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*kept, *added)}
    return command


def _addresses(options: list[str] | None) -> dict[str, str] | None:
    for option in options or ():
        if "=" not in option:
            raise InputError(f"--use {option} names no service. Write --use SERVICE=HOST:PORT.")
    return dict(option.split("=", 1) for option in options) if options else None
