"""Reshaping a model's dependency trees into those of Universal Dependencies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from spacy.tokens import Token

from lexmesh_dbs.packs.schema import ParserSettings
from lexmesh_services.nlp.clauses import SUBJECTS

_NOMINAL = {"NOUN", "PROPN", "PRON", "NUM"}
_LISTED = ("conj", "appos")


class LabelScheme:
    """One model's labels, as its language pack describes them."""

    def __init__(self, settings: ParserSettings) -> None:
        self._promote: dict[str, str] = settings.promote
        self._relations: dict[str, str] = settings.relations
        self._copulas = set(settings.copulas)
        self._introduces: dict[str, str] = settings.introduces
        self._relabel: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
        for context, narrower in settings.relabel.items():
            head, label, dependent = context.split()
            self._relabel[label].append((head, dependent, narrower))

    def refine_labels(self, tokens: Sequence[Token], tags: Sequence[str]) -> list[str]:
        """Return the model's labels, made more specific by each edge's two ends and by the word that introduces it."""

        def fits(wanted: str, token: Token) -> bool:
            if wanted.startswith("+"):  # It has such a dependent.
                return any(fits(wanted[1:], child) for child in token.children)
            is_feature = "=" in wanted and wanted in token.morph
            return is_feature or wanted in ("*", tags[token.i], token.tag_, token.lemma_, token.dep_)

        labels = [token.dep_ for token in tokens]
        for token in tokens if self._relabel or self._introduces else ():
            for head, dependent, narrower in self._relabel.get(token.dep_, ()):
                if fits(dependent, token) and fits(head, token.head):
                    labels[token.i] = narrower
                    break
            if role := self._introduces.get(token.dep_):
                following = (
                    sibling.i for sibling in token.head.lefts if sibling.i > token.i and tags[sibling.i] in _NOMINAL
                )
                if (argument := next(following, None)) is not None:
                    labels[argument] = role
        return labels

    def convert(
        self, heads: Sequence[int], labels: Sequence[str], lemmas: Sequence[str], tags: Sequence[str]
    ) -> tuple[list[int], list[str]]:
        """Return each token's head and relation in Universal Dependencies."""
        tree = _Tree(heads, labels)
        attached_to = [tags[head] for head in heads]
        for token, label in enumerate(labels):
            if label not in self._promote:
                tree.labels[token] = self._relation(label, attached_to[token])

        # Prepositions first, so that in "is in Paris" the copula finds "Paris" and not "in" below it.
        for token in range(len(labels)):
            while (demoted := self._promote.get(tree.labels[token], "cop")) != "cop":  # Twice in "ist gebaut worden".
                if tree.labels[tree.heads[token]] == "obl" and demoted == "mark":
                    tree.labels[tree.heads[token]] = "advcl"
                if not tree.promote(token, demoted):
                    break
                while tree.labels[token] == "obl" and tags[tree.heads[token]] == "ADP":  # "out of Paris"
                    if not tree.promote(token, demoted):
                        break
        for token, lemma in enumerate(lemmas):
            if lemma in self._copulas:
                below = sorted(tree.children[token])
                predicates = [child for child in below if self._promote.get(tree.labels[child]) == "cop"]
                predicates += [child for child in below if tree.labels[child] == "obl" and child > token]
                if predicates:
                    tree.promote(predicates[0], "cop")

        for token, label in enumerate(tree.labels):
            if label in self._promote:
                tree.labels[token] = self._relations.get(label, "dep")
            elif label == "advcl" and tags[tree.heads[token]] in _NOMINAL and labels[token] in self._promote:
                tree.labels[token] = "acl"
        return tree.heads, tree.labels

    def _relation(self, label: str, head_tag: str) -> str:
        relation = self._relations.get(label, label.lower())
        return "nmod" if relation == "obl" and head_tag in _NOMINAL else relation


def restore_subjects(finite_verbs: Iterable[int], heads: list[int], relations: list[str]) -> None:
    """Give a finite verb with no subject the noun just before it, if that was taken for a conjunct or an apposition.

    Parsers read "bought apples and Tom bought pears" with Tom among the purchases. The tree is changed in place.
    """
    has_subject = {head for head, relation in zip(heads, relations, strict=True) if relation in SUBJECTS}
    for verb in finite_verbs:
        if verb and verb not in has_subject and relations[verb] in ("root", "conj") and relations[verb - 1] in _LISTED:
            noun = verb - 1
            while relations[heads[noun]] in _LISTED and heads[noun] < noun:
                noun = heads[noun]
            above = [verb]
            while heads[above[-1]] != above[-1]:
                above.append(heads[above[-1]])
            if noun not in above:
                heads[noun], relations[noun] = verb, "nsubj"


def attach_count(number: range, heads: list[int], relations: list[str]) -> None:
    """Make the tokens of a `number` and its bound count the noun after them, in place.

    Models take a long number in one word for an adverb, and make the "plus" of "plus de 20 élèves" the head.
    """
    noun = token = number.stop
    highest = None
    while heads[token] != token:
        token = heads[token]
        highest = token if token in number else highest
    if highest is not None:
        heads[noun], relations[noun] = noun if heads[highest] == highest else heads[highest], relations[highest]
        heads[:] = [noun if head in number else head for head in heads]
    for token in number:
        heads[token], relations[token] = (noun, "nummod") if token == number[-1] else (number[-1], "advmod")


class _Tree:
    def __init__(self, heads: Sequence[int], labels: Sequence[str]) -> None:
        self.heads, self.labels = list(heads), list(labels)
        self.children: defaultdict[int, set[int]] = defaultdict(set)
        for token, head in enumerate(heads):
            if token != head:
                self.children[head].add(token)

    def promote(self, token: int, demoted: str) -> bool:
        """Put `token` in the place of its head, and attach the head and its other dependents to `token`.

        The former head gets the label `demoted`. Return False, and change nothing, if `token` is a root.
        """
        head = self.heads[token]
        if head == token:
            return False
        above = self.heads[head]
        if above == head:
            self.heads[token] = token
        else:
            self.heads[token] = above
            self.children[above].remove(head)
            self.children[above].add(token)
        self.labels[token], self.labels[head] = self.labels[head], demoted
        for dependent in (self.children.pop(head) - {token}) | {head}:
            self.heads[dependent] = token
            self.children[token].add(dependent)
        return True
