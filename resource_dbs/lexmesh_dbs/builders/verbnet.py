"""VerbNet's classes, with the thematic roles and the semantic description of each frame."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from lexmesh_dbs.downloads.nltk_data import nltk_corpus
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation

ANY_PREPOSITION = "*"
_MOVED = ("Theme", "Patient", "Topic")  # VerbNet lists a path's two arguments in either order.

Frame = tuple[str, str]


def entries(pack: Pack) -> Iterator[Entry]:
    """Yield an entry for each frame of each member of each class."""
    for path in sorted(nltk_corpus("verbnet3").glob("*.xml")):
        yield from _members(path.stem, ElementTree.fromstring(path.read_bytes()), [])


def _members(name: str, element: Element, inherited: list[Frame]) -> Iterator[Entry]:
    """Yield the entries of a class and its subclasses.

    A subclass has its parents' frames too, and its members count as members of the whole class.
    """
    frames = inherited + [(_syntax(frame), _semantics(frame)) for frame in element.iterfind("FRAMES/FRAME")]
    for member in element.iterfind("MEMBERS/MEMBER"):
        for syntax, semantics in frames:
            yield Entry("verbnet", member.attrib["name"], Relation.CLASS, name, 1, "VERB", "", syntax, semantics)
    for subclass in element.iterfind("SUBCLASSES/VNSUBCLASS"):
        yield from _members(name, subclass, frames)


def _syntax(frame: Element) -> str:
    """Return each argument's role, under the name of its dependency edge: "subj:Agent obj:Theme to:Recipient"."""
    slots: list[tuple[str, str]] = []
    edges = ["subj"]
    for part in frame.iterfind("SYNTAX/*"):
        if part.tag == "VERB":
            edges = ["obj"]
        elif part.tag == "PREP":
            edges = part.get("value", "").replace("|", " ").replace("?", "").split() or [ANY_PREPOSITION]
        elif part.tag == "NP":
            if edges == ["obj"]:  # Of two objects, the first is the indirect one.
                slots = [("iobj" if edge == "obj" else edge, role) for edge, role in slots]
            slots += [(edge, _role(part)) for edge in edges]
    return " ".join(f"{edge}:{role}" for edge, role in slots)


def _semantics(frame: Element) -> str:
    """Return the predicates that hold of the roles, such as "ch_of_poss.end(Theme,Agent)". "!" negates one."""
    predicates = [(predicate, _arguments(predicate, "ThemRole")) for predicate in frame.iterfind("SEMANTICS/PRED")]
    aliases = {
        roles[1]: roles[0] for predicate, roles in predicates if predicate.get("value") == "equals" and len(roles) == 2
    }
    written = []
    for predicate, roles in predicates:
        name = predicate.attrib["value"].strip()
        if name == "path_rel":
            name, roles = (
                "".join(_arguments(predicate, "Constant")[:1]) or name,
                sorted(roles, key=lambda r: r not in _MOVED),
            )
        if name != "equals" and roles:
            phase = "".join(
                f".{event.partition('(')[0]}" for event in _arguments(predicate, "Event")[:1] if "(" in event
            )
            arguments = ",".join(aliases.get(role, role) for role in roles)
            written.append(f"{'!' * (predicate.get('bool') == '!')}{name}{phase}({arguments})")
    return " ".join(written)


def _arguments(predicate: Element, kind: str) -> list[str]:
    return [_role(argument) for argument in predicate.iterfind(f"ARGS/ARG[@type='{kind}']")]


def _role(element: Element) -> str:
    """Return the element's value without spaces, or the "?" that marks a role that the frame leaves implicit."""
    return "".join(element.get("value", "").split()).lstrip("?")
