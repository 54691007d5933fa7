"""Rewording an error for those who have no command line. The services name their remedies as options."""

import re
from collections.abc import Callable

_OPTION = re.compile(
    r"(?<![\w-])--(?P<name>lang|judge|timeout|to|allow-degraded)\b(?: (?P<value>[a-z]{2,3}(?:-\w+)?)(?=[,.]))?"
)
_SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-Z]|docs/)")
_INSTEAD = {"judge": "Choose another judge.", "timeout": "Send less at once.", "to": 'Give its code as "to".'}


def reworded(message: str, choose_language: Callable[[str], str]) -> str:
    """Return `message` with each sentence that names an option replaced or dropped, and none that points to docs."""
    sentences = []
    for sentence in _SENTENCE_BREAK.split(message):
        option = _OPTION.search(re.sub("`[^`]*`", "", sentence))  # A whole command is for the server's operator.
        if not option:
            sentences += [] if sentence.startswith("docs/") else [sentence]
        elif option["name"] == "lang":
            sentences.append(choose_language(option["value"]) if option["value"] else "Choose another language.")
        elif option["name"] in _INSTEAD:
            sentences.append(_INSTEAD[option["name"]])
    return " ".join(sentences)


def for_program(message: str) -> str:
    """Return `message` for a caller of the HTTP API or of an MCP tool."""
    return reworded(message, 'Set "lang" to "{}".'.format)
