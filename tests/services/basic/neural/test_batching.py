"""Sharing one device among callers. A text stands for a sequence, and its upper case for the output."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lexmesh_core.errors import DeadlineError, LexmeshError
from lexmesh_services.basic.neural.engine.transformers.batching import Batcher


class Device:
    """Keeps the batches that it is given, and waits with each until it is `free`."""

    def __init__(self, memory=1000):
        self.batches, self.memory = [], memory
        self.busy, self.free = threading.Event(), threading.Event()
        self.free.set()

    def __call__(self, batch):
        self.busy.set()
        assert self.free.wait(60)
        if sum(map(len, batch)) > self.memory:
            raise MemoryError
        self.batches.append(batch)
        return [item.upper() for item in batch]


def run_while_busy(device, batcher, calls):
    """Start each of `calls` in turn while the device is held up by the first, and return their outputs."""
    device.free.clear()
    with ThreadPoolExecutor(len(calls)) as callers:
        outputs = []
        for items in calls:
            waiting = threading.Event()
            outputs.append(callers.submit(batcher.run, items, waiting.set))
            assert waiting.wait(60) and device.busy.wait(60)
        device.free.set()
    return [each.result() for each in outputs]


def test_batches_hold_like_lengths_up_to_their_limit_and_outputs_keep_their_order():
    device, items = Device(), ["a", "b" * 10, "c", "d" * 9, "e" * 8, "f" * 10, "g"]
    assert Batcher(device, 30).run(items, lambda: None) == [item.upper() for item in items]
    assert [[len(item) for item in batch] for batch in device.batches] == [[10, 10, 9], [8], [1, 1, 1]]


def test_the_calls_that_wait_share_a_batch():
    device = Device()
    outputs = run_while_busy(device, Batcher(device, 100), [["first"], ["aa"], ["bb", "cc"], ["dd"]])
    assert outputs == [["FIRST"], ["AA"], ["BB", "CC"], ["DD"]]
    assert [sorted(batch) for batch in device.batches] == [["first"], ["aa", "bb", "cc", "dd"]]


def test_a_small_call_does_not_wait_out_a_large_one():
    device = Device()
    run_while_busy(device, Batcher(device, 20), [["x" * 10] * 2000, ["a"]])
    assert device.batches[-1] != ["a"]


def test_a_batch_that_runs_out_of_memory_is_split_until_it_fits():
    device, items = Device(memory=5), ["aa", "bb", "cc", "dd", "ee"]
    assert Batcher(device, 100).run(items, lambda: None) == [item.upper() for item in items]
    assert list(map(len, device.batches)) == [2, 1, 2]


def test_a_sequence_that_never_fits_fails_its_call_alone():
    batcher = Batcher(Device(memory=5), 100)
    with pytest.raises(LexmeshError, match="no memory for even one pair of 6 tokens"):
        batcher.run(["abcdef", "abcde"], lambda: None)
    assert batcher.run(["abc"], lambda: None) == ["ABC"]


def test_the_sequences_of_a_caller_that_has_gone_are_dropped():
    def check():
        raise DeadlineError

    batcher = Batcher(device := Device(), 100)
    with pytest.raises(DeadlineError):
        batcher.run(["gone"], check)
    batcher.run(["here"], lambda: None)
    assert device.batches == [["here"]]
