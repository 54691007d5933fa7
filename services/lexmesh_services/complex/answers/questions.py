"""Question analysis: which pattern a question fits, where its question phrase is, and what it asks about."""

import itertools
import re
from dataclasses import dataclass

from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1.parser_pb2 import QuestionGrammar, QuestionPattern
from lexmesh_services.nlp.tree import NOUNS, Tree, Word

VERBS = frozenset({"VERB", "AUX"})

_SUBORDINATE = ("advcl", "acl", "acl:relcl")
_IN_A_NOUN_PHRASE = ("amod", "compound", "acl", "acl:relcl")
_CLOSING = "?？!！.。 "


def plain(text: str) -> str:
    """Return `text` folded as patterns see it. Every character keeps its offset."""
    return "".join(fold(c)[:1] or c if c.isalpha() else c for c in text.replace("’", "'"))


def tidy(question: str, grammar: QuestionGrammar) -> str:
    """Put `question` on one line and expand its contractions, so that an auxiliary is a word of its own."""
    contractions = grammar.inversion.contractions
    return re.sub(r"[\w'’]+", lambda word: contractions.get(plain(word[0]), word[0]), " ".join(question.split()))


@dataclass(frozen=True)
class ParsedQuestion:
    """A question, taken apart. Without a pattern it asks for yes or no, or is of a kind that the pack lacks."""

    tree: Tree
    grammar: QuestionGrammar
    end: int  # The token after its last word.
    pattern: QuestionPattern | None = None
    match: re.Match[str] | None = None
    question_word: range = range(0)  # The question word: "how many".
    noun: range = range(0)  # The phrase that goes with it: "new ships".

    @classmethod
    def read(cls, tree: Tree, grammar: QuestionGrammar) -> "ParsedQuestion":
        """Analyse a question by the first pattern match in it, preferring one outside subordinate clauses."""
        text = plain(tree.text.rstrip(_CLOSING))
        end = sum(word.start < len(text) for word in tree.words)
        matches = [
            (pattern, match, tokens)
            for pattern in grammar.patterns
            for match in re.finditer(pattern.match, text)
            if (tokens := _tokens(tree, match))
        ]
        if not matches:
            return cls(tree, grammar, end)
        pattern, match, question_word = min(matches, key=lambda item: (_is_subordinate(tree, item[2]), item[1].start()))
        if question_word.start and is_auxiliary(tree, 0, grammar):
            return cls(tree, grammar, end)  # "Did he know the man who won?"
        has_noun = pattern.replaces_noun or "{noun}" in pattern.fill
        noun = range(
            question_word.stop, _end_of_phrase(tree, question_word, end, grammar) if has_noun else question_word.stop
        )
        return cls(tree, grammar, end, pattern, match, question_word, noun)

    def quote(self, start: int, stop: int) -> str:
        """Return the text of the tokens from `start` up to `stop`, which may be none."""
        return self.tree.quote(range(start, stop)) if start < stop else ""

    @property
    def wording(self) -> str:
        return self.tree.text.rstrip(_CLOSING)

    @property
    def keywords(self) -> list[int]:
        """The content words, other than the question word."""
        is_whole = self.pattern and self.pattern.statement
        return [
            i for i, word in enumerate(self.tree.words) if not word.stop and (is_whole or i not in self.question_word)
        ]

    @property
    def focus(self) -> int | None:
        """The noun that says what is sought: "which city", "what is the occupation of"."""
        words = self.tree.words
        if not self.pattern:
            return None
        start, stop = self.question_word.start, self.noun.stop
        if not self.pattern.statement:
            start += 1
        if stop < self.end and not self.noun and self.grammar.unspaced:
            stop = next((i for i in range(stop, self.end) if words[i].pos not in (*NOUNS, "PART", "NUM")), self.end)
        elif stop == start < self.end and words[stop].relation == "cop":
            stop = self.end
        for is_noun, run in itertools.groupby(range(start, stop), key=lambda i: words[i].pos in NOUNS):
            tokens = list(run)
            head = self.tree.head_of(range(tokens[0], tokens[-1] + 1))
            is_modifier = words[head].relation in ("nmod:poss", "compound") and words[head].head in range(head, stop)
            if is_noun and not is_modifier and words[head].key not in fold(self.grammar.transparent).split():
                return head if words[head].pos == "NOUN" else None
        return None


def is_auxiliary(tree: Tree, token: int, grammar: QuestionGrammar) -> bool:
    """Tell whether `token` is one of the grammar's auxiliaries or copulas."""
    return plain(tree.words[token].form) in f"{grammar.inversion.auxiliaries} {grammar.inversion.copulas}".split()


def _tokens(tree: Tree, match: re.Match[str]) -> range:
    inside = [i for i, word in enumerate(tree.words) if word.start < match.end() and word.end > match.start()]
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def _is_subordinate(tree: Tree, question_word: range) -> bool:
    """Tell whether a question word belongs to a subordinate clause or a name, and so asks nothing.

    Such are the "when" of "When it rains, what falls?" and the "who" of "the man who won".
    """
    words, token = tree.words, question_word.start
    if token and words[token].pos == words[token - 1].pos == "PROPN":  # "Doctor Who"
        return True
    while words[token].head != token and words[token].pos not in VERBS and words[token].relation not in _SUBORDINATE:
        token = words[token].head
    if words[token].relation not in _SUBORDINATE:
        return False
    return question_word.start > 0 or any(word.form == "," for word in words)


def _end_of_phrase(tree: Tree, question_word: range, end: int, grammar: QuestionGrammar) -> int:
    """Return the token after the noun phrase that goes with the question word.

    A phrase that opens its clause runs up to the verb. One that stands in place ends with its nouns.
    """
    words, start = tree.words, question_word.stop
    before = [word for word in words[: question_word.start] if word.pos != "ADP"]
    opens_clause = not before or before[-1].form == ","
    if grammar.unspaced or not (opens_clause or any(is_auxiliary(tree, i, grammar) for i in range(start, end))):
        return next((i for i in range(start, end) if words[i].pos not in (*NOUNS, "ADJ", "NUM")), end)
    for token in range(start, end):
        word = words[token]
        is_noun = token == start < end - 1 and word.relation == "csubj"  # It was taken for a verb.
        if word.pos == "VERB" and (is_noun or word.relation == "nmod"):
            continue
        clause = words[word.head] if word.relation in ("aux", "aux:pass", "cop") else word
        is_inside = clause.relation in _IN_A_NOUN_PHRASE and question_word.start < clause.head and token > start
        is_modifier = word.relation in ("amod", "compound") and word.head > token
        if (word.pos in VERBS or is_auxiliary(tree, token, grammar)) and not is_inside and not is_modifier:
            while token > start and _goes_with_verb(words[token - 1]):
                token -= 1
            return token
    return start  # The verb was taken for a noun, and there is no telling which.


def _goes_with_verb(word: Word) -> bool:
    return word.pos in ("ADV", "PRON", "PART") and word.relation != "case"
