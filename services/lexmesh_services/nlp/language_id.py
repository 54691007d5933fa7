"""Noticing text that is plainly not in the language asked for. It needs no pack, of either language.

CLD2 takes microseconds and clears nearly every pair. It errs on short texts, so what it suspects is
stripped of names and quotations and shown to a second detector, and both must be sure.
"""

import re
from functools import cache

import pycld2
import regex

SAMPLE_CHARACTERS = 2_000
MIN_LETTERS = 16
MIN_IDEOGRAPHS = 5
MIN_OWN_WORDS = 2  # In the script asked for. With so many, whatever is in other scripts is being quoted.
MIN_MARGIN = 12.0  # Between the log-probabilities of the likeliest language and the one asked for.

_QUOTATION = re.compile(
    r"\"[^\"]*\"|“[^“”]*”|„[^„”“]*[”“]|«[^«»]*»|「[^「」]*」|《[^《》]*》|(?<!\w)['‘][^'‘’]*['’](?!\w)"
)
_NOT_PROSE = regex.compile(r"(?<![\p{L}'’-])\p{Lu}[\p{LC}'’-]*|[!-~]*[\d@/_=][!-~]*|\p{C}")
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_FULL_WIDTH_STOPS = set("。，！？")  # A sentence in ideographs has one, and a name has none.
_SCRIPTS = {"Hans": ["Han"], "Hant": ["Han"], "Jpan": ["Han", "Hira", "Kana"], "Kore": ["Hang", "Han"]}


def wrong_language(text: str, hypothesis: str, asked: str) -> str:
    """A message for the user, or nothing if the pair may well be in the language `asked`."""
    code = asked.partition("-")[0]
    text, hypothesis = text[:SAMPLE_CHARACTERS], hypothesis[:SAMPLE_CHARACTERS]
    suspects = {
        part: sample for part, sample in (("text", text), ("hypothesis", hypothesis)) if _may_differ(sample, code)
    }
    if len(suspects) == 2:  # Two short sentences may be plain together.
        suspects = {"pair": f"{text}\n{hypothesis}", **suspects}
    for part, sample in suspects.items():
        if other := _plainly_in(sample, code):
            return (
                f"The {part} seems to be in {_name(other)}, not {_name(code)}. Pass --lang {other}, or give the pair "
                "a lang field. docs/languages.md lists the languages, and says how to add one."
            )
    return ""


def _may_differ(sample: str, code: str) -> bool:
    try:
        _, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=True)
    except pycld2.error:  # It refuses control characters.
        return True
    return all(guess.partition("-")[0] != code for _, guess, _, _ in guesses)


def _plainly_in(sample: str, code: str) -> str | None:
    prose = _NOT_PROSE.sub(" ", _QUOTATION.sub(" ", sample))
    own = _own_words(code).findall(prose)
    if len(own) >= MIN_OWN_WORDS or (own and _FULL_WIDTH_STOPS.isdisjoint(prose)):
        prose = " ".join(own)
    is_enough = sum(map(str.isalpha, prose)) >= MIN_LETTERS or len(_IDEOGRAPH.findall(prose)) >= MIN_IDEOGRAPHS
    if not is_enough or not _may_differ(prose, code):
        return None
    import py3langid

    ranked: list[tuple[str, float]] = py3langid.rank(prose)
    best, score = ranked[0]
    if score - dict(ranked).get(code, score) < MIN_MARGIN:
        return None
    with_names: str = py3langid.classify(sample)[0]  # Close languages are told apart better by all the words.
    return best if with_names == code else with_names


@cache
def _own_words(code: str) -> regex.Pattern[str]:
    from babel.core import get_global

    _, script, _ = get_global("likely_subtags").get(code, "und_Latn_ZZ").split("_")
    script = "Latn" if script.startswith("Lat") else script  # Unicode does not set Fraktur or Gaelic type apart.
    letters = "".join(rf"\p{{{name}}}" for name in _SCRIPTS.get(script, [script]))
    return regex.compile(f"[{letters}]" if script in _SCRIPTS else rf"[{letters}\p{{M}}]+")


def _name(code: str) -> str:
    import babel

    return str(babel.Locale("en").languages.get(code, code))
