"""Which service calls which, in layers with the callers on top."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from lexmesh.web.drawing.text import clipped, width_of
from lexmesh.web.monitor import ServerView
from lexmesh_services.runtime.registry import CONTRACTS

# In pixels.
FONT, MIN_WIDTH, HEIGHT, PADDING, BADGE = 13.5, 116, 58, 24, 40
SPACING, LAYER_STEP, LANE, MARGIN = 16, 100, 14, 4
MAX_LETTERS = 28

Calls = Mapping[str, set[str]]


class Vertex(NamedTuple):
    name: str
    x: float  # Of its middle.
    y: float  # Of its top.
    width: int
    views: list[ServerView]  # None of them, for a service that is called and that nobody runs.

    @property
    def label(self) -> str:
        return clipped(self.name, MAX_LETTERS)

    @property
    def state(self) -> str:
        return "absent" if not self.views else "alive" if any(one.is_alive for one in self.views) else "dead"

    @property
    def badges(self) -> list[tuple[ServerView, float]]:
        return [(one, (place - (len(self.views) - 1) / 2) * BADGE) for place, one in enumerate(self.views)]


class Edge(NamedTuple):
    caller: Vertex
    called: Vertex
    path: str


class Graph(NamedTuple):
    width: float
    height: float
    vertices: list[Vertex]
    edges: list[Edge]


def call_graph(views: Sequence[ServerView]) -> Graph:
    calls: dict[str, set[str]] = defaultdict(set)
    runners: dict[str, dict[int, ServerView]] = defaultdict(dict)
    for view in views:
        for row in view.rows:
            calls[row.status.service].update(row.calls)
            runners[row.status.service][view.number] = view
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
            width = max(MIN_WIDTH, width_of(clipped(name, MAX_LETTERS), FONT) + PADDING, BADGE * len(own) + 12)
            x = round(max(edge + width / 2, wishes[name] or right - MIN_WIDTH))
            vertices[name] = Vertex(name, x, MARGIN + depth * LAYER_STEP, width, own)
            edge = x + width / 2 + SPACING
    return Graph(
        width=max(vertex.x + vertex.width / 2 for vertex in vertices.values()) + MARGIN,
        height=max(vertex.y for vertex in vertices.values()) + HEIGHT + MARGIN,
        vertices=list(vertices.values()),
        edges=list(_edges(vertices, calls)),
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


def _edges(vertices: Mapping[str, Vertex], calls: Calls) -> Iterator[Edge]:
    """An edge crosses over just under its caller, and drops past the layers between in a lane of its own."""
    taken: dict[float, list[tuple[float, float]]] = defaultdict(list)  # The stretches of each layer, by its y.
    for vertex in vertices.values():
        taken[vertex.y].append((vertex.x - vertex.width / 2, vertex.x + vertex.width / 2))
    for caller in vertices.values():
        for called in (vertices[name] for name in sorted(calls[caller.name] - {caller.name})):
            end, bottom = _toward(called, caller.x), caller.y + HEIGHT
            between = [y for y in taken if caller.y < y < called.y]
            lane = _free_lane(end, [stretch for y in between for stretch in taken[y]])
            for y in between:
                taken[y].append((lane, lane))
            start, last = _toward(caller, lane), max(between, default=caller.y) + HEIGHT
            way = f"{_crossing(start, bottom, lane)}V{last:g}" if between else ""
            way += _crossing(lane if between else start, last, end)
            yield Edge(caller, called, f"M{start:g} {bottom:g}{way}V{called.y - 2:g}m-3.5 -5l3.5 5l3.5 -5")


def _crossing(start: float, y: float, end: float) -> str:
    drop = LAYER_STEP - HEIGHT - 8
    return f"C{start:g} {y + drop * 0.7:g} {end:g} {y + drop * 0.3:g} {end:g} {y + drop:g}"


def _free_lane(wish: float, taken: Sequence[tuple[float, float]]) -> float:
    choices = [wish, *(x for left, right in taken for x in (left - LANE, right + LANE))]
    free = [x for x in choices if x > 0 and not any(left - LANE < x < right + LANE for left, right in taken)]
    return min(free, key=lambda x: abs(x - wish))


def _toward(vertex: Vertex, x: float) -> float:
    """Edges meet a box spread out, each on the side that it goes to."""
    most = vertex.width / 2 - 16
    return round(vertex.x + max(-most, min(most, (x - vertex.x) / 6)))
