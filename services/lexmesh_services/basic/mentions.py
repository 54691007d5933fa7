"""Finding the terms of imports in running text, whatever its parse."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lexmesh_core.deadlines import check_deadline
from lexmesh_core.limits import TERM_CHARACTERS
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import PREFIX_MARK
from lexmesh_protos.v1.lookup_pb2 import Mention, Words
from lexmesh_services.basic.sources import Sources, find_in

_Run = tuple[int, int, int]  # A passage, and the first token and the end of some words in it.


def find_mentions(sources: Sources, passages: Sequence[Words]) -> Iterator[Mention]:
    """Yield every run of words that is a term of an import, with each word as written or as its lemma.

    All runs grow together, a word at a time, while some term starts so. A store is therefore read once for each word
    of the longest term found, however many passages there are.
    """
    if not sources.imported:
        return
    forms = [list(passage.forms) for passage in passages]
    lemmas = [dict(passage.lemmas) for passage in passages]
    runs: defaultdict[str, list[_Run]] = defaultdict(list)  # By their spelling.
    for number, words in enumerate(forms):
        for start, spelling in (*enumerate(words), *lemmas[number].items()):
            if 0 <= start < len(words):
                runs[spelling].append((number, start, start + 1))
    while runs:
        check_deadline()
        prefixes = {text: key + PREFIX_MARK for text in runs if (key := fold(text))}
        completions = find_in(sources.imported, sources.service, set(prefixes.values()))
        shorter, runs = runs, defaultdict(list)
        for text, prefix in prefixes.items():
            if prefix not in completions:
                continue
            next_letters = [entry.value[len(prefix) - 1 : len(prefix)] for entry in completions[prefix]]
            # Spaces and punctuation sort before letters, so if the first term goes on with a letter, all do.
            may_go_on = not text.endswith(" ") or not all("a" <= letter <= "z" for letter in next_letters)
            for number, start, end in shorter[text]:
                words = forms[number]
                if "" in next_letters and fold(words[end - 1]):
                    yield Mention(passage=number, start=start, end=end, term=text.strip())
                if may_go_on and end < len(words) and len(text) < TERM_CHARACTERS:
                    runs[text + words[end]].append((number, start, end + 1))
                    if end in lemmas[number] and fold(lemmas[number][end]) != fold(words[end]):
                        runs[text + lemmas[number][end]].append((number, start, end + 1))
