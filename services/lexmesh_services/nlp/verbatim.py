"""Finding a hypothesis, or one of its claims, word for word in a text."""

import bisect
import itertools
from collections.abc import Iterable

from lexmesh_services.nlp.claims import STOPS, Claim
from lexmesh_services.nlp.tree import Tree

MAX_OCCURRENCES = 50

_FULL_STOPS = ".。"
_QUOTES = str.maketrans("‘’“”„", '\'\'"""')
_CLOSERS = "\"')]」』）"
_OPENERS = "\"'([「『（"


class Quotations:
    """Searches one text. Spacing, Markdown's marks and citation marks make no difference, and case does."""

    def __init__(self, text: Tree) -> None:
        self._text = text
        forms = [word.form.translate(_QUOTES) for word in text.words]
        self._letters = "".join(forms)
        self._starts = [0, *itertools.accumulate(map(len, forms))]
        self._block_edges = {edge for block in text.blocks for edge in (block.tokens.start, block.tokens.stop)}

    def find(self, hypothesis: Tree, tokens: Iterable[int]) -> range | None:
        """Return the text's tokens that read as `tokens` do, if they are whole sentences."""
        wanted = "".join(hypothesis.words[token].form for token in tokens).translate(_QUOTES).rstrip(_FULL_STOPS)
        position = -1
        for _ in range(MAX_OCCURRENCES if wanted else 0):
            if (position := self._letters.find(wanted, position + 1)) < 0:
                break
            first, stop = (bisect.bisect_left(self._starts, edge) for edge in (position, position + len(wanted)))
            is_whole = self._starts[first] == position and not self._letters[
                position + len(wanted) : self._starts[stop]
            ].strip(_FULL_STOPS)
            if is_whole and self._opens(first) and self._closes(stop):
                return range(first, stop)
        return None

    def find_claim(self, hypothesis: Tree, claim: Claim, whole: range | None) -> range | None:
        """Return where the text has `claim`. `whole` is where it has all of the hypothesis, if it does."""
        if whole is not None:
            # The two have the same letters, though perhaps not the same tokens.
            before = sum(len(word.form) for word in hypothesis.words[: claim.tokens.start])
            start = self._starts[whole.start] + before
            end = start + sum(len(hypothesis.words[token].form) for token in claim.tokens)
            first = min(bisect.bisect_right(self._starts, start) - 1, whole.stop - 1)
            return range(first, min(max(bisect.bisect_left(self._starts, end), first + 1), whole.stop))
        if claim.context:
            return self.find(hypothesis, range(claim.context[0].start, claim.tokens.stop))
        return self.find(hypothesis, claim.tokens) if claim.parts == (claim.tokens,) else None

    def _opens(self, token: int) -> bool:
        before = self._letters[max(self._starts[token] - 4, 0) : self._starts[token]].rstrip(_CLOSERS + _OPENERS)
        is_stopped = before[-1:] in STOPS and not any(map(str.isalpha, self._text.words[token - 1].form))  # Not "Mr."
        is_new_line = "\n" in self._gap_before(token) and token in self._text.sentence_starts
        return token in self._block_edges or is_stopped or (is_new_line and self._text.words[token].form[0].isupper())

    def _closes(self, stop: int) -> bool:
        last = self._letters[max(self._starts[stop] - 4, 0) : self._starts[stop]].rstrip(_CLOSERS)
        is_line_end = stop in self._block_edges or (
            "\n" in self._gap_before(stop) and stop in self._text.sentence_starts
        )
        return is_line_end or last[-1:] in STOPS or self._letters[self._starts[stop]] in f"{_FULL_STOPS}!！"

    def _gap_before(self, token: int) -> str:
        words = self._text.words
        return self._text.text[words[token - 1].end : words[token].start] if 0 < token < len(words) else ""
