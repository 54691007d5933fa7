"""Marking stop words and cues from a language pack's lists."""

from collections.abc import Iterator, Sequence

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_protos.v1 import parser_pb2 as pb

_FUNCTION_TAGS = {"ADP", "AUX", "CCONJ", "DET", "INTJ", "PART", "PRON", "PUNCT", "SCONJ", "SPACE", "SYM"}
_FUNCTION_RELATIONS = {"aux", "aux:pass", "case", "cop", "expl", "mark", "punct"}
# Polarity accounts for these, so fitness must not count them a second time.
_STOP_CUES = {pb.CUE_NEGATION, pb.CUE_MODAL, pb.CUE_ABILITY, pb.CUE_CONDITION}


def _key(entry: str) -> tuple[str, str]:
    word, _, tag = entry.partition("/")
    return fold(word), tag


class WordClasses:
    """One language's closed word classes."""

    def __init__(self, pack: Pack) -> None:
        lists = pack.words
        for name in lists.cues:
            if f"CUE_{name.upper()}" not in pb.Cue.DESCRIPTOR.values_by_name:
                raise pack.error("words", f"cues.{name}", "parser.proto has no such Cue")
        self._denials: dict[str, str] = lists.denials
        self._lemmas: dict[tuple[str, str], str] = {_key(entry): lemma for entry, lemma in lists.lemmas.items()}
        self._respelt = {key for key, _ in self._lemmas}
        self._stop = set(map(_key, lists.stop.split()))
        self._content = set(map(_key, lists.content.split()))
        self._cues: dict[tuple[str, str], pb.Cue] = {
            _key(entry): getattr(pb, f"CUE_{name.upper()}")
            for name, entries in lists.cues.items()
            for entry in entries.split()
        }
        plain = {_key(phrase): pb.CUE_UNSPECIFIED for phrase in lists.plain.split()}
        self._phrases = {tuple(words.split()): cue for (words, _), cue in (self._cues | plain).items() if " " in words}
        self._phrase_starts = {phrase[0] for phrase in self._phrases}

    def lemma(self, form: str, lemma: str, tag: str) -> str:
        """Return the pack's lemma for the word if it lists one, or else the model's `lemma` if that is usable."""
        for key in (fold(form), fold(lemma)):
            if key in self._respelt and (override := self._lemmas.get((key, tag)) or self._lemmas.get((key, ""))):
                return override
        # Some models spell an acronym out, and some give punctuation a lemma of dashes.
        return form if not lemma or tag == "PUNCT" or ("_" in lemma and "_" not in form) else lemma

    def denied_lemma(self, lemma: str, relation: str) -> str | None:
        """Return the lemma that a word such as 没有 ("have not") denies, or None if it only negates its head."""
        return None if relation in _FUNCTION_RELATIONS or relation == "advmod" else self._denials.get(lemma)

    def cue(self, lemma: str, tag: str) -> pb.Cue:
        """Return the cue that the pack lists for the word, or `CUE_UNSPECIFIED`."""
        key = fold(lemma)
        return self._cues.get((key, tag)) or self._cues.get((key, ""), pb.CUE_UNSPECIFIED)

    def is_stop(self, lemma: str, tag: str, relation: str, cue: pb.Cue) -> bool:
        """Return True if the word is a stop word, which fitness does not count."""
        key = fold(lemma)
        if (key, "") in self._content or (key, tag) in self._content:
            return False
        return (
            tag in _FUNCTION_TAGS
            or relation in _FUNCTION_RELATIONS
            or cue in _STOP_CUES
            or (key, "") in self._stop
            or (key, tag) in self._stop
            or not any(map(str.isalnum, key))
        )

    def cues_of_phrases(self, forms: Sequence[str]) -> Iterator[tuple[int, pb.Cue]]:
        """Yield (token, cue) where the cue comes from a phrase: "no longer" negates, and "not only" does not."""
        keys = list(map(fold, forms))
        for start, key in enumerate(keys):
            if key in self._phrase_starts:
                for phrase, cue in self._phrases.items():
                    if tuple(keys[start : start + len(phrase)]) == phrase:
                        yield from ((token, cue) for token in range(start, start + len(phrase)))
