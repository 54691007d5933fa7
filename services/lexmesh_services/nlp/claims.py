"""Cutting a hypothesis of several sentences into claims that can each be judged alone."""

from typing import NamedTuple

from lexmesh_services.nlp.pronouns import antecedents
from lexmesh_services.nlp.tree import Tree

_ENDS_A_SENTENCE = set(".!?。！？\n")
_IN_A_NAME = ("det", "amod", "compound", "flat", "nummod", "nmod:poss")


class Claim(NamedTuple):
    tokens: range
    wording: str  # What the model reads.


def claims(hypothesis: Tree) -> list[Claim]:
    spans = _sentences(hypothesis)
    if len(spans) < 2:
        return [Claim(range(len(hypothesis.words)), " ".join(hypothesis.text.split()))]
    referents = dict(antecedents(hypothesis))
    return [Claim(tokens, _wording(hypothesis, tokens, referents)) for tokens in spans]


def _sentences(tree: Tree) -> list[range]:
    """The parser's sentences, joined again where no mark parts them or where one is only a bullet or a number."""
    spans: list[range] = []
    for sentence in tree.sentences:
        if spans and not (_ends(tree, spans[-1]) and _has_words(tree, spans[-1]) and _has_words(tree, sentence)):
            spans[-1] = range(spans[-1].start, sentence.stop)
        else:
            spans.append(sentence)
    return spans


def _ends(tree: Tree, tokens: range) -> bool:
    last_word = next((token for token in reversed(tokens) if tree.words[token].pos != "PUNCT"), tokens.start)
    between = tree.text[tree.words[last_word].end - 1 : tree.words[tokens.stop].start]
    return not _ENDS_A_SENTENCE.isdisjoint(between)


def _has_words(tree: Tree, tokens: range) -> bool:
    return any(tree.node_of[token] is not None and token not in tree.quantity_at for token in tokens)


def _wording(tree: Tree, tokens: range, referents: dict[int, int]) -> str:
    """The sentence, with a subject pronoun replaced by what an earlier sentence called it."""
    start, end = tree.words[tokens.start].start, tree.words[tokens.stop - 1].end
    wording = tree.text[start:end]
    for token in reversed(tokens):
        word, noun = tree.words[token], referents.get(token, tokens.start)
        if noun < tokens.start and word.relation.startswith("nsubj"):
            first = min([noun, *(min(tree.subtree(one)) for one in tree.dependents(noun, *_IN_A_NAME))])
            last = max([noun, *tree.dependents(noun, "conj", *_IN_A_NAME)])
            wording = wording[: word.start - start] + tree.quote(range(first, last + 1)) + wording[word.end - start :]
    return " ".join(wording.split())
