"""What one page claims: other names for an article's subject, and the places that it lies in."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mwparserfromhell.nodes import Template
from mwparserfromhell.wikicode import Wikicode

from lexmesh_core.errors import InputError
from lexmesh_dbs.acronyms import abbreviates, is_acronym
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Relation
from lexmesh_dbs.wikipedia.definitions import DefinitionGrammar, without_brackets
from lexmesh_dbs.wikipedia.dump import Page
from lexmesh_dbs.wikipedia.markup import BOLD, PLACEHOLDER, Markup, lead, link_target, template_name

MAX_NAME_CHARACTERS = 100

_NOT_IN_A_NAME = re.compile(rf"[{PLACEHOLDER}\n#/;*\[\]{{}}<>|]")


class PageClaim(NamedTuple):
    """`name` "is" or "stands for" the subject of `article`, or the subject is "in" `name`."""

    article: str
    relation: Relation
    name: str


class ClaimExtractor:
    """Extracts claims from redirects, opening sentences and infoboxes, by the pack's wikipedia.toml."""

    def __init__(self, pack: Pack) -> None:
        settings = pack.wikipedia
        if not settings:
            raise InputError(f"The {pack.name} pack cannot read Wikipedia. Add a wikipedia.toml to {pack.folder}.")
        self.grammar = DefinitionGrammar(settings.definitions)
        self._markup = Markup(settings)
        self._no_subject = re.compile(settings.titles_without_subject)
        self._disambiguation = re.compile(
            rf"\{{\{{\s*+(?=[^{{|}}]{{1,100}}+[|}}])(?:{settings.disambiguation})\s*+[|}}]", re.I
        )
        self._redirects, self._infoboxes = settings.redirects, settings.infoboxes

    def has_subject(self, page: Page) -> bool:
        """Return False for lists and disambiguation pages."""
        return not self._no_subject.search(page.title) and not self._disambiguation.search(page.text)

    def claims(self, page: Page) -> Iterator[PageClaim]:
        """Yield the claims of an article or a redirect."""
        if page.redirect:
            yield from self._of_redirect(page)
        elif self.has_subject(page):
            code = lead(page.text)
            paragraph = next((text for text in self._markup.paragraphs(code) if BOLD in text), "")
            yield from self.of_definition(page.title, paragraph, self._markup.links(code))
            yield from self._of_infobox(page.title, code)

    def of_definition(self, title: str, paragraph: str, links: dict[str, str]) -> Iterator[PageClaim]:
        """Yield the claims of an article's opening paragraph. `links` maps its links' labels to names."""
        names, places = self.grammar.read(title, paragraph, links)
        is_common_noun = any(name[:1].islower() for name in names[:1])
        yield from _other_names(title, filter(is_acronym, names) if is_common_noun else names)
        # Which Perth is meant shows only in "Perth, Scotland", so that is kept as well.
        qualified = [name for pair in itertools.pairwise(places) if (name := ", ".join(pair)) in paragraph]
        yield from _containers(title, () if is_common_noun else (*places, *qualified))

    def _of_redirect(self, page: Page) -> Iterator[PageClaim]:
        """Yield a redirect's title as another name of its target, if it is marked as one or is its acronym.

        Most redirects lead to a broader or related topic, so the rest do not count.
        """
        code = lead(page.text)
        if any("#" in link_target(link) for link in code.filter_wikilinks()[:1]) or self._no_subject.search(
            page.redirect
        ):
            return
        prefix = self._redirects.prefix
        reasons = {
            reason.removeprefix(prefix)
            for template in code.filter_templates()
            for reason in (template_name(template), *(str(parameter).strip().lower() for parameter in template.params))
        }
        if not reasons.isdisjoint(self._redirects.different):
            return
        if not reasons.isdisjoint(self._redirects.same) or is_short_for(page.title, page.redirect):
            yield from _other_names(page.redirect, [page.title])

    def _of_infobox(self, title: str, code: Wikicode) -> Iterator[PageClaim]:
        """Yield the claims of the first infobox, the only one that is sure to describe the subject."""
        prefix = self._infoboxes.prefix
        boxes = ((box, re.match(prefix, template_name(box))) for box in code.filter_templates(recursive=False))
        for box, match in boxes:
            if match:
                kind = match.string[match.end() :].strip()
                yield from _other_names(title, self._fields(box, self._infoboxes.names))
                short = self._fields(box, self._infoboxes.acronyms)
                yield from _other_names(title, filter(is_acronym, short))
                yield from _containers(title, self._fields(box, self._infoboxes.places.get(kind, ())))
                yield from _containers(title, self._infoboxes.implied.get(kind, ()))
                return

    def _fields(self, box: Template, fields: Iterable[str]) -> Iterator[str]:
        """Yield the values of `fields` that are one name and nothing else."""
        values = {str(parameter.name).strip().lower(): parameter.value for parameter in box.params}
        for value in (values[field] for field in fields if field in values):
            text = self._markup.text(value).replace(BOLD, "").strip()
            if target := self._markup.links(value).get(text):
                yield target
            elif self.grammar.name.fullmatch(text) and len(value.filter_wikilinks() + value.filter_templates()) < 2:
                yield text


def is_short_for(name: str, title: str) -> bool:
    """Return True for NATO, but not for AbbeY or AOLamer, which are old spellings of titles."""
    return name.isupper() and is_acronym(name) and abbreviates(name, title)


def _is_usable(name: str, title: str) -> bool:
    is_whole = 1 < len(name) <= MAX_NAME_CHARACTERS and not _NOT_IN_A_NAME.search(name)
    return is_whole and not name[0].islower() and fold(name) not in ("", fold(title))


def _other_names(title: str, names: Iterable[str]) -> Iterator[PageClaim]:
    """Yield a claim for each usable name in `names`, unless it or the title has a qualifier in brackets.

    A title such as "Mercury (planet)" occurs in no text, and its bare form is ambiguous.
    """
    for name in names if without_brackets(title) == title else ():
        if _is_usable(name, title) and without_brackets(name) == name:
            yield PageClaim(title, Relation.STANDS_FOR if is_acronym(name) else Relation.IS, name)


def _containers(title: str, places: Iterable[str]) -> Iterator[PageClaim]:
    """Return an "in" claim for each usable place.

    Qualifiers stay, so that a chain through "Georgia (U.S. state)" does not end in Asia.
    """
    return (PageClaim(title, Relation.IN, place) for place in places if _is_usable(place, title))
