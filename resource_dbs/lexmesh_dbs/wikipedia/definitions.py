"""What an article's opening sentence says of its subject (Iftene, section 3.2.6).

The thesis pairs every name before the copula with every name after it. Here a name counts only
where the wording around it is one that the pack lists, since a wrong link is a wrong verdict.
"""

import re
from collections.abc import Iterator, Mapping

from lexmesh_dbs.acronyms import abbreviates, is_acronym
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs.schema import Definitions
from lexmesh_dbs.wikipedia.markup import BOLD, PLACEHOLDER

MAX_CHARACTERS = 1_000  # Of a paragraph. The definition is at its start.

_BRACKETS = re.compile(r"(?:(?<!\s)\s++)?[(（][^()（）]*[)）]")


def without_brackets(text: str) -> str:
    """Return `text` without its parentheses and what they hold."""
    return _BRACKETS.sub("", _BRACKETS.sub("", text))  # Twice, for a pair within a pair.


class DefinitionGrammar:
    """The pack's patterns for an opening sentence. One that it leaves out matches nothing."""

    def __init__(self, patterns: Definitions) -> None:
        def compiled(pattern: str) -> re.Pattern[str]:
            return re.compile(pattern, re.VERBOSE)

        self.name = compiled(patterns.name)
        self._opening, self._copula = compiled(patterns.opening), compiled(patterns.copula)
        self._also_called, self._name_end = compiled(patterns.also_called), compiled(patterns.name_end)
        self._located, self._doubtful = compiled(patterns.located), compiled(patterns.doubtful)
        self._within, self._place_end = compiled(patterns.within), compiled(patterns.place_end)

    def read(self, title: str, paragraph: str, links: Mapping[str, str]) -> tuple[list[str], list[str]]:
        """Return the subject's names and the places that it lies in, if `paragraph` defines `title`."""
        paragraph = paragraph[:MAX_CHARACTERS]
        masked = re.sub(rf"{BOLD}[^{BOLD}]*{BOLD}|{_BRACKETS.pattern}", lambda m: PLACEHOLDER * len(m[0]), paragraph)
        if not (copula := self._copula.search(masked)):
            return [], []
        names = list(self._names(paragraph[: copula.start()]))
        title_key = fold(without_brackets(title))
        # "Andre Kirk Agassi" spells out the title, and "Paris" may open the article "Paris, Texas".
        is_same_name = title_key in map(fold, names) or any(_spells_out(fold(name), title_key) for name in names[:1])
        if not is_same_name and not (names and title_key.startswith(f"{fold(names[0])},")):
            return [], []
        predicate = without_brackets(paragraph[copula.start() :]).replace(BOLD, "")
        return names if is_same_name else [], self._places(predicate, links)

    def _names(self, subject: str) -> Iterator[str]:
        """Yield the bold names, for as long as each is introduced as another name of the first."""
        opening, *pieces = subject.split(BOLD)
        if not pieces or len(pieces) % 2 or not self._opening.fullmatch(opening):
            return
        names, gaps = [name.strip(" ,") for name in pieces[::2]], pieces[1::2]
        for number, (name, after) in enumerate(zip(names, gaps, strict=True)):
            before = without_brackets(gaps[number - 1]) if number else ""
            is_short_form = is_acronym(name) and abbreviates(name, names[0])
            if number and not is_short_form and not self._also_called.fullmatch(before):
                return
            if self._name_end.match(after if number == len(names) - 1 else after + BOLD) or is_short_form:
                yield name
            elif not number:  # "Cain and Abel" are two.
                return

    def _places(self, predicate: str, links: Mapping[str, str]) -> list[str]:
        """Return the places in a chain such as "a town in Kent, England", or none if it is a list or a modifier."""
        start = self._located.match(predicate)
        if not start or self._doubtful.search(start[0]):
            return []
        places, rest = [], predicate[start.end() :]
        while label := self._name_at(rest, links):
            places.append(links.get(label, label))
            rest = rest[len(label) :]
            if not ((within := self._within.match(rest)) and self._name_at(rest[within.end() :], links)):
                break
            rest = rest[within.end() :]
        return places if self._place_end.match(rest) else []

    def _name_at(self, text: str, links: Mapping[str, str]) -> str:
        labels = [label for label in links if text.startswith(label) and not label[:1].islower()]
        unlinked = self.name.match(text)
        return max([*labels, unlinked[0] if unlinked else ""], key=len)


def _spells_out(name: str, title: str) -> bool:
    letters = iter(name)
    return name[:1] == title[:1] and name[-2:] == title[-2:] and all(letter in letters for letter in title)
