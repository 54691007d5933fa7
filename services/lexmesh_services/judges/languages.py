"""Judging each item of a call in its own languages."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from lexmesh_core.contracts import PARSER, TEXT_TRANSFORMATION
from lexmesh_core.errors import InputError, UnservedLanguageError
from lexmesh_core.languages import DEFAULT_LANGUAGE, all_languages, language_name, text_languages, with_languages
from lexmesh_protos.v1.entailment_pb2 import Verdict
from lexmesh_protos.v1.parser_pb2 import BLOCK_CODE, ParseRequest
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.judges.base import Judge
from lexmesh_services.judges.trials import Trial
from lexmesh_services.nlp.language_id import LIKELY, PLAIN, Languages, detect, likeliest_among

Item = TypeVar("Item")
Result = TypeVar("Result")

_KEY = re.compile(r"(?:^|; )[\w -]{1,60}: ")  # A record's keys are often English, whatever its values are in.


def by_language(
    options: Options,
    items: Iterable[tuple[Item, Languages | str]],
    work: Callable[[list[Item], Options], Iterable[Result]],
    failure: Callable[..., Result],
) -> list[Result]:
    """Return a result for each item, in order, from one call of `work` for all that have the same languages.

    An item that has a message in their place gets `failure(error=message)`. So do those in a language that `options`
    did not ask for and that cannot be had, and the rest go on.
    """
    listed, groups = list(items), defaultdict[Languages | str, list[Item]](list)
    for item, languages in listed:
        groups[languages].append(item)

    def results_of(languages: Languages | str, group: list[Item]) -> list[Result]:
        if isinstance(languages, str):
            return [failure(error=languages) for _ in group]
        try:
            return list(work(group, with_languages(options, *languages)))
        except (InputError, UnservedLanguageError) as error:
            others = [each for each in languages.all if each not in all_languages(options)]
            if not (others or (options.detect_language and isinstance(error, UnservedLanguageError))):
                raise
            names = " and ".join(map(language_name, others or [options.language]))
            return results_of(f"It has text in {names}. {error}", group)

    results = {languages: iter(results_of(languages, group)) for languages, group in groups.items()}
    return [next(results[languages]) for _, languages in listed]


def judged_in(judge: Judge, options: Options, work: Callable[[], Iterable[Verdict]]) -> list[Verdict]:
    """Return the verdicts that `work` gives, each with its languages and what those lack.

    Raise `InputError` if one lacks what `judge` cannot do without.
    """
    languages, lacking = all_languages(options), list[str]()
    for language in languages if TEXT_TRANSFORMATION in judge.needs else ():
        request = ParseRequest(language=language, with_phrasebook=True)
        lacks = () if language == DEFAULT_LANGUAGE else judge.mesh.call(PARSER, request).phrasebook.lacks
        if PARSER.name in lacks and judge.needs_syntax:
            raise InputError(
                f"The {judge.name} judge needs a parser, and {language_name(language)} has none. Use the hybrid judge, "
                f"or make a pack with `lexmesh languages new {language}`."
            )
        lacking += (f"{language}/{feature}" for feature in lacks)
    verdicts = list(work())
    for verdict in (verdict for verdict in verdicts if not (verdict.languages or verdict.error)):
        verdict.languages[:], verdict.lacking[:] = languages, lacking
    return verdicts


def with_passage_languages(trial: Trial, options: Options) -> tuple[Trial, Languages]:
    """Return the languages of a claim and of its own passage, in which stray segments are marked.

    A stray sentence in a language that no source is in counts only if it is most of the passage.
    """
    among, excerpt, sizes = text_languages(options), trial.passage.excerpt, Counter[str]()
    suspected = {}
    for place in excerpt.starts:
        segment = excerpt.documents[place.source].segments[place.segment]
        likeliest = likeliest_among(segment.text, among) if len(among) > 1 else among[0]
        is_prose = segment.kind != BLOCK_CODE and (options.detect_language or len(among) > 1)
        sizes[detect(segment.text, likeliest, least_odds=PLAIN) if is_prose else likeliest] += segment.tokens
        suspected[place] = detect(_KEY.sub(" ", segment.text), likeliest, least_odds=LIKELY) if is_prose else likeliest
    commonest, *others = [language for language, _ in sizes.most_common()] or [among[0]]
    languages = Languages(options.language, (commonest, *(language for language in others if language in among)))
    strays = {place for place, language in suspected.items() if language != commonest}
    return trial._replace(passage=trial.passage._replace(strays=strays)), languages
