"""Which service calls which, in layers with the callers on top."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from lexmesh.web.drawing.text import clipped, width_of
from lexmesh.web.watch import Station
from lexmesh_services.registry import CONTRACTS

# In pixels.
FONT, LEAST_WIDTH, HEIGHT, PADDING, SPACING, LAYER_STEP, MARGIN, BADGE = 13.5, 116, 58, 24, 16, 104, 4, 40
MOST_LETTERS = 28

Calls = Mapping[str, set[str]]


class Vertex(NamedTuple):
    name: str
    x: float  # Of its middle.
    y: float  # Of its top.
    width: int
    stations: list[Station]  # None of them, for a service that is called and that nobody runs.

    @property
    def label(self) -> str:
        return clipped(self.name, MOST_LETTERS)

    @property
    def state(self) -> str:
        return "absent" if not self.stations else "alive" if any(one.is_alive for one in self.stations) else "dead"

    @property
    def badges(self) -> list[tuple[Station, float]]:
        return [(one, (place - (len(self.stations) - 1) / 2) * BADGE) for place, one in enumerate(self.stations)]


class Edge(NamedTuple):
    caller: Vertex
    called: Vertex

    @property
    def path(self) -> str:
        """It crosses over just under the caller and then drops, so that it passes beside the layers between."""
        start, end = _toward(self.caller, self.called), _toward(self.called, self.caller)
        top = self.caller.y + HEIGHT
        gap = LAYER_STEP - HEIGHT - 8
        bend = f"C{start:g} {top + gap * 0.7:g} {end:g} {top + gap * 0.3:g} {end:g} {top + gap:g}"
        return f"M{start:g} {top:g}{bend}V{self.called.y - 2:g}m-3.5 -5l3.5 5l3.5 -5"


class Graph(NamedTuple):
    width: float
    height: float
    vertices: list[Vertex]
    edges: list[Edge]


def call_graph(stations: Sequence[Station]) -> Graph:
    calls: dict[str, set[str]] = defaultdict(set)
    runners: dict[str, dict[int, Station]] = defaultdict(dict)
    for station in stations:
        for row in station.rows:
            calls[row.sighting.service].update(row.calls)
            runners[row.sighting.service][station.number] = station
    announced = set(calls).union(*calls.values())
    names = [*(name for name in CONTRACTS if name in announced), *sorted(announced - CONTRACTS.keys())]
    depths = _depths(names, calls)
    vertices: dict[str, Vertex] = {}
    for depth in sorted(set(depths.values()), reverse=True):
        # Each stands over what it calls. Those that call nothing go to the right of the rest.
        wishes = {
            name: fmean(below) if (below := [vertices[one].x for one in calls[name] if one in vertices]) else None
            for name in names
            if depths[name] == depth
        }
        right = max((vertex.x for vertex in vertices.values()), default=0)
        edge = float(MARGIN)
        for name in sorted(wishes, key=lambda name: wishes[name] or right):
            own = list(runners[name].values())
            width = max(LEAST_WIDTH, width_of(clipped(name, MOST_LETTERS), FONT) + PADDING, BADGE * len(own) + 12)
            x = round(max(edge + width / 2, wishes[name] or right - LEAST_WIDTH))
            vertices[name] = Vertex(name, x, MARGIN + depth * LAYER_STEP, width, own)
            edge = x + width / 2 + SPACING
    return Graph(
        width=max(vertex.x + vertex.width / 2 for vertex in vertices.values()) + MARGIN,
        height=max(vertex.y for vertex in vertices.values()) + HEIGHT + MARGIN,
        vertices=list(vertices.values()),
        edges=[Edge(vertices[name], vertices[called]) for name in names for called in sorted(calls[name] - {name})],
    )


def _depths(names: Sequence[str], calls: Calls) -> dict[str, int]:
    """The longest chain of callers over each service. Peers may announce a cycle, so chains never repeat a name."""
    depths: dict[str, int] = {}

    def depth_of(name: str) -> int:
        if name not in depths:
            depths[name] = -1
            depths[name] = 1 + max((depth_of(caller) for caller in names if name in calls[caller]), default=-1)
        return depths[name]

    return {name: depth_of(name) for name in names}


def _toward(vertex: Vertex, other: Vertex) -> float:
    """Edges meet a box spread out, each on the side of its other end."""
    most = vertex.width / 2 - 16
    return round(vertex.x + max(-most, min(most, (other.x - vertex.x) / 6)))
