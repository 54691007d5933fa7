"""Deriving from a regular expression the texts on which it is slowest.

A backtracking engine is slow where a repeat can take the same characters in many ways, or from many starts, and what
follows then fails. So each repeat is reached by a prefix, pumped with what it takes, and ended with what it does not.
"""

import re
from collections.abc import Iterator
from functools import cache
from re import _compiler, _parser
from re import _constants as ops
from typing import Any, NamedTuple

MIN_REPEATS = 10  # A repeat that stops sooner costs a small constant.
MAX_VARIANTS = 12  # Of what one repeat takes. A list of a thousand words behaves as its first few do.
COMMON = "a0 \n_A.,-\"'(<|\\\t\ré中\u0301!\0"

_REPEATS = (ops.MAX_REPEAT, ops.MIN_REPEAT, ops.POSSESSIVE_REPEAT)
_CHARACTERS = (ops.LITERAL, ops.NOT_LITERAL, ops.ANY, ops.IN)
_BOUNDARIES = ("\n", re.sub(r"\W", "", COMMON))  # What ^, $ and \b tell from the rest.
# The `regex` module's additions, which `re` cannot parse. The attacks still run on the pattern as it is.
_EXTENSIONS = {r"\(\?r\)": "", r"\\[pP]\{\w+\}": r"\\w", r"\[(\[[^]]*\])--\[[^]]*\]\]": r"\1"}

Node = tuple[Any, Any]  # An operation of `re`'s parser, with its argument.


class Attack(NamedTuple):
    prefix: str
    pump: str
    suffix: str

    def text(self, length: int) -> str:
        return self.prefix + self.pump * (length // len(self.pump)) + self.suffix

    def __str__(self) -> str:
        return f"{self.prefix!r} + {self.pump!r} * n + {self.suffix!r}"


def attacks(pattern: str, flags: int) -> set[Attack]:
    """Return the attacks on each repeat of `pattern`: from one start, and from one start after another."""
    for extension, replacement in _EXTENSIONS.items():
        pattern = re.sub(extension, replacement, pattern)
    nodes = _parser.parse(pattern, flags & re.VERBOSE)
    repeats, sets = list(_repeats(nodes, "")), {*_sets(nodes), *_BOUNDARIES}
    # Characters that the same nodes take are alike, so one stands for them all.
    alike = {tuple(character in each for each in sets): character for character in reversed(COMMON)}
    found = set()
    for number, (prefix, body) in enumerate(repeats):
        # Two repeats that both take what stands between them can part anywhere.
        bridges = [later[len(prefix) :] for later, _ in repeats[number + 1 :][:2] if later.startswith(prefix)]
        pumps, stop = [*_variants(body), *bridges], "\0"
        if len(body) == 1 and body[0][0] in _CHARACTERS:
            members = _members(*body[0])
            pumps += [character for character in members if character in alike.values()]
            stop = next((character for character in COMMON if character not in members), stop)
        for pump in filter(None, pumps):
            # A match at the start would take the whole run, and one that may end anywhere needs a second run to fail.
            for opening, suffix in (("", ""), ("", f"{stop}\n\0"), (stop, f"{stop}{prefix}{pump * 2}{stop}")):
                found |= {Attack(opening + prefix, pump, suffix), Attack(opening, prefix + pump, suffix)}
    return found


def _repeats(nodes: list[Node], prefix: str) -> Iterator[tuple[str, list[Node]]]:
    """Yield the body of each long repeat, with a text that leads up to it."""
    for operation, argument in nodes:
        if operation in _REPEATS and argument[1] >= MIN_REPEATS:
            yield prefix, argument[2]
        for child in _children(operation, argument):
            yield from _repeats(child, prefix)
        prefix += _node_variants(operation, argument)[0]


def _sets(nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        yield from [_members(*node)] if node[0] in _CHARACTERS else ()
        for child in _children(*node):
            yield from _sets(child)


def _children(operation: Any, argument: Any) -> list[list[Node]]:
    match operation:
        case ops.BRANCH:
            return argument[1]
        case ops.ATOMIC_GROUP:
            return [argument]
        case ops.GROUPREF_EXISTS:
            return [branch or [] for branch in argument[1:]]
    return [argument[-1]] if operation in (*_REPEATS, ops.SUBPATTERN, ops.ASSERT, ops.ASSERT_NOT) else []


def _variants(nodes: list[Node]) -> list[str]:
    """Return texts that `nodes` match: the plainest, and then those that differ from it at one node."""
    choices = [_node_variants(*node) for node in nodes]
    plainest = [each[0] for each in choices]
    others = ([*plainest[:at], other, *plainest[at + 1 :]] for at, each in enumerate(choices) for other in each[1:])
    return list(dict.fromkeys(map("".join, [plainest, *others])))[:MAX_VARIANTS]


def _node_variants(operation: Any, argument: Any) -> list[str]:
    if operation in _CHARACTERS:
        return [_members(operation, argument)[:1]]
    if operation is ops.ASSERT_NOT or (operation is ops.ASSERT and argument[0] > 0):
        return [""]
    texts = [text for child in _children(operation, argument)[:MAX_VARIANTS] for text in _variants(child)] or [""]
    return [texts[0] * argument[0], *texts] if operation in _REPEATS else texts


def _members(operation: Any, argument: Any) -> str:
    """Return the common characters that a node takes, and those that it names."""
    if operation is ops.LITERAL:
        return chr(argument)
    return _set_members(operation, tuple(argument) if operation is ops.IN else argument)


@cache
def _set_members(operation: Any, argument: Any) -> str:
    state = _parser.State()
    state.flags = re.UNICODE | re.DOTALL
    takes = _compiler.compile(_parser.SubPattern(state, [(operation, argument)])).match
    items = argument if operation is ops.IN else ()
    named = [chr(item[0] if kind is ops.RANGE else item) for kind, item in items if kind in (ops.LITERAL, ops.RANGE)]
    return "".join(filter(takes, dict.fromkeys([*COMMON, *named])))
