"""A lab's own judge and resource. `pip install examples/plugin` adds both; see docs/plugins.md."""

from collections.abc import Iterator

from lexmesh_dbs.builders import ResourcePlugin
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation, both_ways
from lexmesh_services.judges.learned import Case, Description, LearnedJudge, share


class Coverage(LearnedJudge):
    """Learns how much of a hypothesis the text must cover."""

    name = "coverage"
    classifiers = ("coverage",)

    def describe(self, case: Case) -> Description:
        covered = share(node in case.supported for node in case.analysis.hypothesis.nodes)
        return Description("coverage", f"The text covers {covered:.0%} of the hypothesis.", {"covered": covered})


def _entries(pack: Pack) -> Iterator[Entry]:
    """A real one would read the lab's database here."""
    for acronym, meaning in (("COPLAMS", "Cold Plasma Mass Spectrometer"), ("THERAB", "Thermal Ramp Bench")):
        yield from both_ways(Entry("acronyms", acronym, Relation.STANDS_FOR, meaning))


INSTRUMENTS = ResourcePlugin("The lab's instruments", "CC0", feeds={"en": ["acronyms"]}, entries=_entries)
