"""Laying out the call graph of the services, in layers with the callers on top."""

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
    """The box of one service, with the servers that run it."""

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
        statuses = [row.status for view in self.views for row in view.rows if row.status.service == self.name]
        if not any(status.healthy for status in statuses):
            return "dead" if statuses else "absent"
        return "broken" if any(status.healthy and status.problems for status in statuses) else "alive"

    @property
    def badges(self) -> list[tuple[ServerView, float]]:
        """Each server, with the x offset of its badge from the middle of the box."""
        return [(view, (place - (len(self.views) - 1) / 2) * BADGE) for place, view in enumerate(self.views)]


class CallEdge(NamedTuple):
    caller: Vertex
    called: Vertex
    path: str


class Graph(NamedTuple):
    width: float
    height: float
    vertices: list[Vertex]
    edges: list[CallEdge]


def call_graph(views: Sequence[ServerView]) -> Graph:
    """Lay out the services that `views` run or call."""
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
        preferred_xs = {
            name: fmean(below)
            if (below := [vertices[called].x for called in calls[name] if called in vertices])
            else None
            for name in names
            if depths[name] == depth
        }
        right = max((vertex.x for vertex in vertices.values()), default=0)
        next_left = float(MARGIN)
        for name in sorted(preferred_xs, key=lambda name: preferred_xs[name] or right):
            service_views = list(runners[name].values())
            width = max(
                MIN_WIDTH, width_of(clipped(name, MAX_LETTERS), FONT) + PADDING, BADGE * len(service_views) + 12
            )
            x = round(max(next_left + width / 2, preferred_xs[name] or right - MIN_WIDTH))
            vertices[name] = Vertex(name, x, MARGIN + depth * LAYER_STEP, width, service_views)
            next_left = x + width / 2 + SPACING
    return Graph(
        width=max(vertex.x + vertex.width / 2 for vertex in vertices.values()) + MARGIN,
        height=max(vertex.y for vertex in vertices.values()) + HEIGHT + MARGIN,
        vertices=list(vertices.values()),
        edges=list(_edges(vertices, calls)),
    )


def _depths(names: Sequence[str], calls: Calls) -> dict[str, int]:
    """Return the length of the longest chain of callers over each service.

    Peers may announce a cycle, so chains never repeat a name.
    """
    depths: dict[str, int] = {}

    def depth_of(name: str) -> int:
        if name not in depths:
            depths[name] = -1
            depths[name] = 1 + max((depth_of(caller) for caller in names if name in calls[caller]), default=-1)
        return depths[name]

    return {name: depth_of(name) for name in names}


def _edges(vertices: Mapping[str, Vertex], calls: Calls) -> Iterator[CallEdge]:
    """Yield an edge for each call.

    An edge crosses over just under its caller, and drops past the layers between in a lane of its own.
    """
    taken: dict[float, list[tuple[float, float]]] = defaultdict(list)  # The stretches of each layer, by its y.
    for vertex in vertices.values():
        taken[vertex.y].append((vertex.x - vertex.width / 2, vertex.x + vertex.width / 2))
    for caller in vertices.values():
        for called in (vertices[name] for name in sorted(calls[caller.name] - {caller.name})):
            end, bottom = _attachment_x(called, caller.x), caller.y + HEIGHT
            between = [y for y in taken if caller.y < y < called.y]
            lane = _free_lane(end, [stretch for y in between for stretch in taken[y]])
            for y in between:
                taken[y].append((lane, lane))
            start, last = _attachment_x(caller, lane), max(between, default=caller.y) + HEIGHT
            route = f"{_crossing(start, bottom, lane)}V{last:g}" if between else ""
            route += _crossing(lane if between else start, last, end)
            yield CallEdge(caller, called, f"M{start:g} {bottom:g}{route}V{called.y - 2:g}m-3.5 -5l3.5 5l3.5 -5")


def _crossing(start: float, y: float, end: float) -> str:
    drop = LAYER_STEP - HEIGHT - 8
    return f"C{start:g} {y + drop * 0.7:g} {end:g} {y + drop * 0.3:g} {end:g} {y + drop:g}"


def _free_lane(preferred_x: float, taken: Sequence[tuple[float, float]]) -> float:
    """Return the x nearest to `preferred_x` that keeps clear of the `taken` stretches."""
    choices = [preferred_x, *(x for left, right in taken for x in (left - LANE, right + LANE))]
    free = [x for x in choices if x > 0 and not any(left - LANE < x < right + LANE for left, right in taken)]
    return min(free, key=lambda x: abs(x - preferred_x))


def _attachment_x(vertex: Vertex, x: float) -> float:
    """Return the x at which an edge that heads for `x` meets the box, so that edges spread out along it."""
    max_offset = vertex.width / 2 - 16
    return round(vertex.x + max(-max_offset, min(max_offset, (x - vertex.x) / 6)))
