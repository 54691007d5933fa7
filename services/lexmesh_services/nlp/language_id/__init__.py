"""Telling which languages a hypothesis and its texts are in. It needs no pack, of any language."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lexmesh_core.languages import language_name
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.nlp.language_id.detection import WORD, detect
from lexmesh_services.nlp.language_id.model import LIKELY, PLAIN, SAMPLE_CHARACTERS, is_likely, likeliest_among

__all__ = ["LIKELY", "PLAIN", "Languages", "detect", "identify", "languages_of", "likeliest_among"]

MAX_SAMPLES = 8  # Of a long source, which may change its language.
MIN_SOURCE_SHARE = 0.25  # Of those, for a language to count as one of the source's.

_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_DATA = re.compile(r'\s*+[\[{].{0,999}":|[^\n]{0,500}[,;\t][^\n]{0,500}\n(?:[^\n]{0,500}[,;\t])?"', re.DOTALL)
_KEY_OR_QUOTE = re.compile(r'"[\w -]{1,60}" ?:|"')
_ESCAPE = re.compile(r"\\u([0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|[dD][0-7][0-9a-fA-F]{2})")  # Not half of a pair.


class Languages(NamedTuple):
    """The languages of a hypothesis and of the texts that it is judged against."""

    hypothesis: str
    texts: tuple[str, ...]  # The commonest first.

    @property
    def all(self) -> list[str]:
        return list(dict.fromkeys([self.hypothesis, *self.texts]))


def identify(
    options: Options,
    hypothesis: str,
    texts: Sequence[str],
    names: tuple[str, str, str] = ("pair", "text", "hypothesis"),
) -> Languages | str:
    """Return the languages to read both sides in, or a message if a whole side is not in the one that was named.

    `names` are what the message calls the two together, the texts and the hypothesis.
    """
    if options.text_languages:
        return Languages(options.language, tuple(options.text_languages))
    found = languages_of(hypothesis, texts, options.language, is_named=not options.detect_language)
    return found if options.detect_language else _mismatch(found, options.language, names) or found


def languages_of(hypothesis: str, texts: Sequence[str], presumed: str, *, is_named: bool = False) -> Languages:
    """Return the languages of both sides. One that is too short to tell has that of the other.

    A language that the user has named gives way only where another is plain.
    """
    samples, least_odds = list(map(_samples, texts)), LIKELY * is_named
    first, hypothesis = next((each[0] for each in samples if each), ""), hypothesis[:SAMPLE_CHARACTERS]
    # Where one side is not foreign, the words that the other repeats are terms, such as the name of a dish.
    match [side for side in (first, hypothesis) if not is_likely(side, presumed)]:
        case [side]:
            other = hypothesis if side is first else first
            clues = [_without_words_of(other, side) if is_likely(other, presumed, PLAIN) else side]
        case sides:
            clues = ["\n".join(dict.fromkeys(sides)), *sides] if sides else []
    found = (detect(clue, presumed, least_odds=least_odds) for clue in clues)
    usual = next((language for language in found if language != presumed), presumed)
    is_foreign, counts = usual != presumed, Counter[str]()
    for parts in samples:
        own = Counter(
            detect(part, usual, presumed) if is_foreign else detect(part, usual, least_odds=PLAIN) for part in parts
        )
        counts.update({language: count for language, count in own.items() if count >= MIN_SOURCE_SHARE * len(parts)})
    of_texts = tuple(language for language, _ in counts.most_common()) or (usual,)
    return Languages(detect(hypothesis, usual, presumed) if is_foreign else presumed, of_texts)


def _mismatch(found: Languages, named: str, names: tuple[str, str, str]) -> str:
    is_text_foreign = bool(found.texts) and named not in found.texts
    if not is_text_foreign and found.hypothesis == named:
        return ""
    if is_text_foreign and found.hypothesis == found.texts[0]:
        remedy = f"Pass --lang {found.hypothesis}, or give the {names[0]} a lang field."
        return f"The {names[0]} seems to be in {language_name(found.hypothesis)}, not {language_name(named)}. {remedy}"
    part, language = (names[1], found.texts[0]) if is_text_foreign else (names[2], found.hypothesis)
    return (
        f"The {part} seems to be in {language_name(language)}, not {language_name(named)}. Name no language, and each "
        "side is read in its own."
    )


def _samples(text: str) -> list[str]:
    """Return evenly spaced parts of `text`, without code. The values of JSON or CSV are not taken for quotations."""
    is_data = _DATA.match(text)
    text = text if is_data else _CODE_BLOCK.sub(" ", text).strip() or text
    count = min(len(text) // SAMPLE_CHARACTERS + 1, MAX_SAMPLES)
    size = len(text) // count + 1
    parts = [text[start : start + min(size, SAMPLE_CHARACTERS)] for start in range(0, len(text), size)]
    decoded = (_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), part) for part in parts)
    return [_KEY_OR_QUOTE.sub(" ", part) for part in decoded] if is_data else parts


def _without_words_of(source: str, sample: str) -> str:
    repeated = set(WORD.findall(source.lower()))
    return WORD.sub(lambda word: "" if len(word[0]) > 3 and word[0] in repeated else word[0], sample)
