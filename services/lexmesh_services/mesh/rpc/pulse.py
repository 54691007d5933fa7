"""Telling a frozen or cut-off server from a busy one and from a slow link."""

import threading
import time
from collections import deque
from typing import Any

import grpc

BEAT_INTERVAL_S = 0.5
SILENCE_S = 2.0  # How long a heartbeat may take on a fast link.
# A transfer fills a link's queue gradually: a round trip at most doubles from one to the next, or is lost and repeated.
ROUND_TRIPS_OF_PATIENCE = 3
ROUND_TRIP_TTL_S = 30.0
_HEALTH_CHECK = "/grpc.health.v1.Health/Check"


class Pulse:
    """Watches one server while calls wait for it. It is silent only if two tests fail together.

    gRPC's own threads answer the pings on `pinged`, so a busy server passes that test. But their timeout is fixed, and
    a slow link fails it. Heartbeats on `control` may take longer as the link's round trip grows. Neither connection
    carries replies, behind which both would queue.
    """

    def __init__(self, pinged: grpc.Channel, control: grpc.Channel) -> None:
        self._pinged, self._control = pinged, control
        self._lock = threading.Lock()
        self._beat: grpc.Future[Any] | None = None
        self._ping: grpc.Future[Any] | None = None
        self._sent_at = self._heard_at = 0.0
        self._round_trips: deque[tuple[float, float]] = deque(maxlen=2)  # When each ended, and how long it took.

    @property
    def slack_s(self) -> float:
        """How much longer than on a fast link an answer may take now."""
        now = time.monotonic()
        recent = [seconds for ended_at, seconds in list(self._round_trips) if now - ended_at < ROUND_TRIP_TTL_S]
        return ROUND_TRIPS_OF_PATIENCE * max(recent, default=0.0)

    def count_as_beat(self, reply: "grpc.Future[Any]") -> None:
        """Let a small call that was just sent on `control` stand for a heartbeat, unless one is under way."""
        with self._lock:
            if self._beat is None or self._beat.done():
                self._watch(reply)

    def is_silent(self) -> bool:
        """Tell whether the server has stopped answering. It never blocks, and must be asked every moment."""
        with self._lock:
            now = time.monotonic()
            if self._beat is None or self._beat.done():
                if now - self._sent_at >= BEAT_INTERVAL_S:
                    self._watch(_check(self._control))
                return False
            if self._ping is None:
                if now - self._heard_at >= BEAT_INTERVAL_S:  # Only now, so that probes add little to an overload.
                    self._ping = _check(self._pinged)
                return False
            if self._ping.done() and self._ping.code() is not grpc.StatusCode.UNAVAILABLE:  # type: ignore[attr-defined]
                self._heard_at, self._ping = now, None
                return False
            return self._ping.done() and now - self._heard_at > SILENCE_S + self.slack_s

    def _watch(self, beat: "grpc.Future[Any]") -> None:
        self._sent_at = self._heard_at = sent_at = time.monotonic()
        self._beat, self._ping, round_trips = beat, None, self._round_trips
        beat.add_done_callback(lambda _: round_trips.append((time.monotonic(), time.monotonic() - sent_at)))


def _check(channel: grpc.Channel) -> "grpc.Future[Any]":
    """Start a health check. Any reply shows life, even that the server has no such service."""
    method: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(_HEALTH_CHECK)
    return method.future(b"")
