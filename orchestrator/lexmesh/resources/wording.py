"""Writing a path as a short sentence, in the corpus's own words and the pack's word order."""

from lexmesh_dbs.dirt.counts import PARTICIPLE, PAST, Counts
from lexmesh_dbs.packs.schema import PathWording
from lexmesh_dbs.patterns import IS, OBJECT, Pattern

Filling = tuple[str, str]  # The phrases for X and Y.


class Writer:
    """Writes "obj:X bear in:Y" as "Lincoln was born in Kentucky."."""

    def __init__(self, counts: Counts, wording: PathWording) -> None:
        self._counts, self._wording = counts, wording

    def sentence(self, pattern: Pattern, filling: Filling) -> str:
        """Return the sentence that says `pattern` of `filling`."""
        counts, wording = self._counts, self._wording
        active = wording.transitive if pattern.right == OBJECT else wording.active
        head = "" if pattern.is_verbal else counts.head_phrase(pattern)
        written = {IS: wording.copular, OBJECT: wording.passive}.get(pattern.left, active).format(
            x=filling[0],
            y=filling[1],
            past=counts.verb_form(pattern.predicate, PAST),
            participle=counts.verb_form(pattern.predicate, PARTICIPLE),
            head=head,
            object=head,
            role="" if pattern.right == OBJECT else pattern.right,
        )
        written = " ".join(written.split())
        return written[:1].upper() + written[1:]

    def fillings(self, pattern: Pattern) -> list[Filling]:
        """Return the corpus's fillings of `pattern`, the most typical first, and no two with a phrase in common."""
        fillings: list[Filling] = []
        used: set[str] = set()
        for filling in self._counts.examples(pattern):
            if used.isdisjoint(filling):
                fillings.append(filling)
                used.update(filling)
        return fillings
