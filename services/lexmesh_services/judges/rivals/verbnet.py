"""The predicate-argument algorithm in the slides of Shah, Adil and Patel, over VerbNet's classes and roles."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lexmesh_core.contracts import VERBNET
from lexmesh_core.lookups import Lookups, Query
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import MATCH_IMPLIES, MATCH_OPPOSITE
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.learned import Description, LearnedJudge, cite, share
from lexmesh_services.nlp.tree import AND, CLAUSE, INDIRECT_OBJECT, OBJECT, SUBJECT, Tree

MAX_VERBS = 40  # Of each side.
PAIRS_PER_CALL = 100
ARGUMENT_STRUCTURE = "argument-structure"
_CORE = (SUBJECT, OBJECT, INDIRECT_OBJECT)

Place = tuple[str, str, int]  # A predicate, its first role, and a position among its roles.


class Verb(NamedTuple):
    """Step 1: a verb with its classes, and its arguments with their places in the semantic description."""

    token: int
    classes: frozenset[str]
    edges: Mapping[int, str]
    places: Mapping[int, frozenset[Place]]


class Comparison(NamedTuple):
    """A verb of the hypothesis against one of the text."""

    step: str
    link: str
    is_opposite: bool
    matched: list[int]  # Arguments that play the same part.
    moved: list[int]  # Those that play another.
    unrelated: list[int]


class VerbNetJudge(LearnedJudge):
    name = "verbnet"
    needs = (*LearnedJudge.needs, VERBNET)
    classifiers = (ARGUMENT_STRUCTURE,)
    components = (*LearnedJudge.components, VERBNET.name)

    def describe_all(self, cases: Iterable[Case], options: Options) -> Iterator[tuple[Case, Description]]:
        lookups, waiting = Lookups(self.mesh, options), iter(cases)
        while batch := list(itertools.islice(waiting, PAIRS_PER_CALL)):
            queries = [_query(tree, verb) for case in batch for tree, verbs in _verbs(case) for verb in verbs]
            # With no verb, the service is still asked something, so that it says if it lacks the language.
            frames = lookups.ask(VERBNET, queries or [(self.name, "VERB")])
            for case in batch:
                stated, claimed = (
                    [_read(tree, v, frames.get(_query(tree, v), ())) for v in verbs] for tree, verbs in _verbs(case)
                )
                yield case, _decide(case, stated, claimed)._replace(degraded=lookups.degraded)


def _verbs(case: Case) -> Iterator[tuple[Tree, list[int]]]:
    text, hypothesis = case.text, case.hypothesis
    for tree, tokens in ((text, case.passage), (hypothesis, hypothesis.top_down)):
        yield tree, [t for t in tokens if tree.words[t].pos == "VERB" and not tree.words[t].stop][:MAX_VERBS]


def _query(tree: Tree, verb: int) -> Query:
    return tree.words[verb].lemma, "VERB"


def _read(tree: Tree, token: int, frames: Sequence[Fact]) -> Verb:
    edges = {edge.dependent: edge.role for edge in tree.arguments.get(token, ()) if edge.role not in (AND, CLAUSE)}
    places: dict[int, set[Place]] = {argument: set() for argument in edges}
    for frame in frames:
        roles = dict(slot.split(":") for slot in frame.pattern.split())
        if {edge for edge in roles if edge in _CORE} - {SUBJECT} != set(edges.values()).intersection(_CORE) - {SUBJECT}:
            continue
        for predicate in frame.rewrite.split():
            name, *arguments = re.split("[(,]", predicate.rstrip(")"))
            # What holds of one role alone, such as "cause", holds in most classes and relates no two verbs.
            for position, role in enumerate(arguments if len(arguments) > 1 else ()):
                for argument, edge in edges.items():
                    if role == roles.get(edge, None if edge in _CORE else roles.get("*")):
                        places[argument].add((name, arguments[0], position))
    classes = frozenset(frame.value for frame in frames)
    return Verb(token, classes, edges, {argument: frozenset(own) for argument, own in places.items()})


def _compare(case: Case, stated: Verb, claimed: Verb) -> Comparison | None:
    """Nothing if the two verbs are not related."""
    text, hypothesis = case.text, case.hypothesis
    mapping = next((one for one in case.analysis.fitness.mappings if one.token == claimed.token), None)
    is_linked = bool(mapping and mapping.target == stated.token)
    counterparts = {argument: _counterpart(case, argument, stated) for argument in claimed.edges}
    found = {own: theirs for own, theirs in counterparts.items() if theirs is not None}
    by_meaning = [own for own, theirs in found.items() if claimed.places[own] & stated.places[theirs]]
    by_grammar = [own for own, theirs in found.items() if claimed.edges[own] == stated.edges[theirs]]
    is_antonym = bool(is_linked and mapping and mapping.match == MATCH_OPPOSITE)

    if text.words[stated.token].key == hypothesis.words[claimed.token].key:
        step, link, matched = "step-2", "are the same verb", by_grammar
    elif len(by_meaning) == len(found) > 1 and not set(by_meaning) <= set(by_grammar):  # "Buy from" and "sell to".
        step, link, matched, is_antonym = "step-3", "tell one event from two sides", by_meaning, False
    elif shared := stated.classes & claimed.classes:
        step, link, matched = "step-2", f"share the class {min(shared)}", by_grammar
    elif is_antonym or (is_linked and mapping and mapping.match == MATCH_IMPLIES):
        step, link, matched = "step-3", "are linked by a resource", by_grammar
    else:
        return None
    is_opposite = is_antonym != (text.words[stated.token].negated != hypothesis.words[claimed.token].negated)
    moved = [own for own in found if own not in matched]
    link = f"“{hypothesis.words[claimed.token].form}” and “{text.words[stated.token].form}” {link}"
    return Comparison(step, link, is_opposite, matched, moved, [own for own in claimed.edges if own not in found])


def _counterpart(case: Case, argument: int, verb: Verb) -> int | None:
    """The argument of the text's `verb` that speaks of the same thing."""
    text, key = case.text, case.hypothesis.words[argument].key
    target = case.supported[argument].target if argument in case.supported else None
    return next((other for other in verb.edges if other == target or text.words[other].key == key), None)


def _decide(case: Case, stated: list[Verb], claimed: list[Verb]) -> Description:
    hypothesis = case.hypothesis
    best = {}
    for own in claimed:
        if comparisons := [one for theirs in stated if (one := _compare(case, theirs, own))]:
            best[own.token] = max(comparisons, key=lambda one: (len(one.matched), not one.is_opposite))
    found, mappings = list(best.values()), case.analysis.fitness.mappings
    opposed = [one.token for one in mappings if one.match == MATCH_OPPOSITE and one.token not in best]
    missing = [node for node in hypothesis.nodes if node not in (*best, *opposed) and node not in case.supported]

    for one in found:
        if objection := _objection(hypothesis, one, opposed, missing):
            return objection
    notes = [
        (one.step, pb.ENTAILMENT, f"{one.link}. Arguments that match: {_quote(hypothesis, one.matched)}.")
        for one in found
        if one.matched and not one.is_opposite
    ]
    is_whole = not (missing or opposed or any(one.moved or one.unrelated for one in found))
    if notes and len(notes) == len(claimed) and is_whole:
        return Description(f"{found[0].step}-match", " ".join(note[-1] for note in notes), {}, ruling=pb.ENTAILMENT)

    arguments = [node for node in hypothesis.nodes if hypothesis.words[node].pos != "VERB"]
    in_role = (len(one.matched) / max(len(one.matched + one.moved + one.unrelated), 1) for one in found)
    features = {
        "related-verbs": share(verb.token in best for verb in claimed),
        "arguments-in-role": share(in_role, 0),
        "opposite": float(bool(opposed) or any(one.is_opposite for one in found)),
        "arguments-found": share(node in case.supported for node in arguments),
        "names-found": float(all(node in case.supported for node in arguments if hypothesis.is_name(node))),
        "properties-attached": share(one.edge_fitness > 0 for one in case.supported.values()),
    }
    reason = (
        f"No pair of verbs settles it. The text has {features['arguments-found']:.0%} of the arguments and "
        f"their properties, and a related verb for {len(best)} of {len(claimed)}."
    )
    return Description(ARGUMENT_STRUCTURE, reason, features, notes)


def _objection(hypothesis: Tree, one: Comparison, opposed: list[int], missing: list[int]) -> Description | None:
    """Steps 2B and 3B. They hold only if the text has all the rest, or else it may speak of another event."""
    if one.unrelated and set(missing) == set(one.unrelated) and not one.moved:
        kind, label, why = "unrelated", pb.UNKNOWN, f"no argument is related to {_quote(hypothesis, missing)}"
    elif one.unrelated or missing:
        return None
    elif len(one.moved) > 1 and not one.is_opposite:
        kind, label, why = "roles", pb.CONTRADICTION, f"{_quote(hypothesis, one.moved)} play other parts"
    elif len(one.matched) > len(one.moved) and one.is_opposite != bool(opposed):
        why = f"the text has the opposite of {_quote(hypothesis, opposed)}" if opposed else "one denies the other"
        kind, label = "opposite", pb.CONTRADICTION
    else:
        return None
    return Description(f"{one.step}-{kind}", f"{one.link}, but {why}.", {}, ruling=label)


def _quote(tree: Tree, tokens: Iterable[int]) -> str:
    return cite(tree.words[token].form for token in tokens)
