"""The languages that lexmesh can read, by their ISO 639-1 codes, and those of one request."""

from collections.abc import Sequence

from lexmesh_protos.v1.transformation_pb2 import Options

DEFAULT_LANGUAGE = "en"  # What a text is presumed to be in. It has models of its own, which read no other.
UNDETERMINED = "und"  # A text that is not in the presumed language, and in no other that can be named.

_TAUGHT = "ar bn de en es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta tr uk ur vi zh"
_PRE_TRAINED = """af am as az be bg br bs ca cs cy da el eo et eu fi fy ga gd gl gu ha hr hu hy is jv ka kk km kn ku ky
la lo lt lv mg mk ml mn ms my ne no om or pa ro sa sd si sk sl so sq sr su te th tl ug uz xh yi"""

TAUGHT = frozenset(_TAUGHT.split())  # Those in which the multilingual model learnt inference.
READABLE = TAUGHT | frozenset(_PRE_TRAINED.split())  # With the rest of CC-100, on which it was pre-trained.


def language_name(code: str) -> str:
    """Return the English name of a language, or its code if it has none."""
    import babel

    return str(babel.Locale("en").languages.get(code, code))


def text_languages(options: Options) -> Sequence[str]:
    """Return the languages of the texts, the commonest first."""
    return options.text_languages or [options.language]


def all_languages(options: Options) -> list[str]:
    """Return the language of the hypotheses, and then any others of the texts."""
    return list(dict.fromkeys([options.language, *options.text_languages]))


def model_language(options: Options) -> str:
    """Return the language whose neural service can read both sides."""
    return next((language for language in all_languages(options) if language != DEFAULT_LANGUAGE), DEFAULT_LANGUAGE)


def with_languages(options: Options, hypothesis: str, texts: Sequence[str] = ()) -> Options:
    """Return a copy of `options` for a hypothesis and texts in these languages."""
    copy = Options()
    copy.CopyFrom(options)
    copy.language, copy.text_languages[:] = hypothesis, () if list(texts) == [hypothesis] else texts
    return copy
