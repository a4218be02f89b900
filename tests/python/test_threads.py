"""Threads, signals and forks. A call that reads a silent pipe lasts as long as a test needs."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bitsieve

KEYS = np.random.default_rng(1).integers(0, 10**8, 1_000_000)


@pytest.fixture
def pipe():
    read_end, write_end = os.pipe()
    with open(read_end), open(write_end, "w") as writer:
        yield f"/proc/self/fd/{read_end}", writer


def test_a_long_call_releases_the_gil(pipe):
    path, writer = pipe
    threading.Timer(0.1, lambda: (writer.write("7\n"), writer.close())).start()
    assert list(bitsieve.IntSet.load(path)) == [7]


@pytest.mark.parametrize("sent", ["", "7\n" * 20])
def test_ctrl_c_ends_a_call_that_waits(pipe, sent):
    path, writer = pipe
    print(sent, file=writer, end="", flush=True)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        bitsieve.IntSet.load(path)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_call_that_computes(threads):
    # Untouched pages take no memory, and in full this would take minutes.
    zeros = np.zeros(2**30, np.uint32)
    bloom = bitsieve.BloomFilter(10, 1e-12, type="text", threads=threads)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        bloom.add(zeros)
    assert bloom.info()["keys"] < 2**29
    assert bloom.add_new(1)


def test_threads_share_objects():
    members, bloom = bitsieve.IntSet(), bitsieve.BloomFilter(1000, 1e-9)

    def work(part):
        for batch in np.array_split(part, 10):
            members.add(batch)
            members.add(int(batch[0]))
            assert members.contains(batch).all()
            assert len(members & members) > 0
        return sum(int(bloom.add_new(batch).sum()) for batch in np.array_split(KEYS[:100_000], 10))

    with ThreadPoolExecutor(4) as pool:
        fresh = sum(pool.map(work, np.array_split(KEYS, 4)))
    assert fresh == len(np.unique(KEYS[:100_000]))
    assert np.array_equal(members.to_numpy(), np.unique(KEYS))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_amid_changes_gets_whole_objects():
    members, other = bitsieve.IntSet(), bitsieve.IntSet(KEYS)
    done = threading.Event()

    def toggle():
        while not done.is_set():
            members.__ixor__(other)

    worker = threading.Thread(target=toggle)
    worker.start()
    try:
        for _ in range(10):
            if (child := os.fork()) == 0:
                signal.alarm(60)
                whole = len(members) == 0 or members == other
                members.add(KEYS)
                right = np.array_equal(bitsieve.unique(KEYS, threads=2), members.to_numpy())
                os._exit(0 if whole and right else 1)
            assert os.waitpid(child, 0)[1] == 0
    finally:
        done.set()
        worker.join()


def test_the_process_may_end_while_a_daemon_thread_works():
    program = """
import threading, time, numpy, bitsieve
keys = numpy.arange(10**5)[::-1]
def work():
    while True: bitsieve.sort(keys)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_thread_with_the_least_stack_can_do_every_work():
    program = """
import threading, numpy, bitsieve

def work():
    for size in (1000, 100_000):
        for keys in numpy.random.default_rng(1).integers(0, [[size], [2**62]], (2, size)):
            assert (bitsieve.sort(keys) == numpy.sort(keys)).all()
            assert len(bitsieve.IntSet(keys) ^ bitsieve.IntSet(keys[1:])) <= 1
            texts = list(map(str, keys))
            seen = bitsieve.BloomFilter(size, 1e-6)
            seen.add(texts)
            assert seen.contains(texts).all()
    print("done")

threading.stack_size(256 << 10)
threading.Thread(target=work).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"done\n"
