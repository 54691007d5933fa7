"""Finding the terms of imports in running text, whatever its parse."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexmesh_core.deadlines import check_deadline
from lexmesh_core.limits import TERM_CHARACTERS
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import PREFIX_MARK
from lexmesh_protos.v1.lookup_pb2 import Mention, Words
from lexmesh_services.basic.sources import Sources, find_in


class _Run(NamedTuple):
    """Some words of a passage, each as written or as its lemma."""

    passage: int
    start: int
    end: int
    text: str


def find_mentions(sources: Sources, passages: Sequence[Words]) -> Iterator[Mention]:
    """Yield every run of words that is a term of an import.

    All runs grow together, a word at a time, while some term starts so. A store is therefore read once for each word
    of the longest term found, however many passages there are.
    """
    if not sources.imported:
        return
    forms = [list(passage.forms) for passage in passages]
    lemmas = [dict(passage.lemmas) for passage in passages]
    runs = [
        _Run(number, start, start + 1, spelling)
        for number, words in enumerate(forms)
        for start, form in enumerate(words)
        for spelling in ((form, lemmas[number][start]) if start in lemmas[number] else (form,))
    ]
    while runs:
        check_deadline()
        keys = {run.text: fold(run.text) for run in runs}
        prefixes = {key + PREFIX_MARK for key in keys.values() if key}
        completions = find_in(sources.imported, sources.service, prefixes)
        next_letters = {
            prefix[:-1]: [entry.value[len(prefix) - 1 : len(prefix)] for entry in entries]
            for prefix, entries in completions.items()
        }
        longer = []
        for number, start, end, text in (run for run in runs if keys[run.text] in next_letters):
            following, words = next_letters[keys[text]], forms[number]
            if "" in following and fold(words[end - 1]):
                yield Mention(passage=number, start=start, end=end, term=text.strip())
            # Spaces and punctuation sort before letters, so if the first term goes on with a letter, all do.
            may_go_on = not text.endswith(" ") or not all("a" <= letter <= "z" for letter in following)
            if may_go_on and end < len(words) and len(text) < TERM_CHARACTERS:
                longer.append(_Run(number, start, end + 1, text + words[end]))
                if end in lemmas[number]:
                    longer.append(_Run(number, start, end + 1, text + lemmas[number][end]))
        runs = list(dict.fromkeys(longer))
