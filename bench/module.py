"""The Python module, conversions included, beside NumPy, Polars, rbloom and pyroaring."""

import argparse
import array
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyroaring
import rbloom
from numpy.typing import NDArray

import bitsieve

Contenders = dict[str, Callable[[], Any]]

# A peer that is this many times slower than the best is not timed again.
HOPELESS = 3


def seconds_for(call: Callable[[], Any]) -> float:
    repeats = 1
    while True:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        seconds = time.perf_counter() - start
        if seconds > 0.005:
            return seconds / repeats
        repeats *= 4


def race(
    work: str, ours: Callable[[], Any], peers: Contenders, same: Callable[[Any, Any], bool]
) -> None:
    """Prints a row for the fastest peer. They take turns, each after a run that warms it up."""
    expected = ours()
    first = {}
    for name, call in peers.items():
        start = time.perf_counter()
        result = call()
        first[name] = time.perf_counter() - start
        if not same(expected, result):
            raise SystemExit(f"{work}: {name} gave another result")
    del expected, result
    best = min(first.values())
    field = {name: call for name, call in peers.items() if first[name] < HOPELESS * best + 0.01}
    times: dict[str, list[float]] = {name: [] for name in [*field, "ours"]}
    for _ in range(1 if best > 5 else 3 if best > 0.3 else 5):
        for name, call in (field | {"ours": ours}).items():
            if first.get(name, 0) < 5:
                call()
            times[name].append(seconds_for(call))
    medians = {name: statistics.median(runs) for name, runs in times.items()}
    own = medians.pop("ours")
    peer = min(medians, key=lambda name: medians[name])
    print(f"| {work} | {1e3 * own:.4g} | {peer} | {medians[peer] / own:.2f}x |", flush=True)


def equal(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, tuple):
        return all(equal(one, other) for one, other in zip(ours, theirs, strict=True))
    return np.array_equal(ours, np.asarray(theirs))


def by_sorting(keys: NDArray[Any]) -> Any:
    """Much quicker than `np.unique` on many distinct keys, since that hashes them."""
    ordered = np.sort(keys)
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))]


def race_arrays(count: int, dtype: str, limit: int) -> None:
    # Small arrays take turns, or the branch predictor would learn them by heart.
    random = np.random.default_rng(count)
    arrays = [
        random.integers(0, limit, count, np.dtype(dtype))
        for _ in range(max(2, min(64, 10**6 // count)))
    ]
    series = [pl.Series(keys) for keys in arrays]
    pairs = list(zip(arrays, arrays[1:], strict=False))
    label = f"{count:.0e} {dtype} below {limit:.0e}"
    large = count > 10**6

    def each(call: Callable[..., Any], inputs: list[Any] = arrays) -> Callable[[], Any]:
        return lambda: [call(keys) for keys in inputs[: len(pairs)]][0]

    def counted(keys: Any) -> Any:
        runs = keys.sort().rle().struct
        return runs.field("value").to_numpy(), runs.field("len").to_numpy()

    peers = {"NumPy": each(np.sort), "Polars": each(pl.Series.sort, series)}
    race(f"sort, {label}", each(bitsieve.sort), peers, equal)
    peers = {
        "NumPy, by sort": each(by_sorting),
        "Polars": each(lambda s: s.sort().unique(), series),
    }
    race(
        f"unique, {label}",
        each(bitsieve.unique),
        peers | ({} if large else {"NumPy": each(np.unique)}),
        equal,
    )
    peers = {
        "NumPy": each(lambda a: np.unique(a, return_counts=True)),
        "Polars": each(counted, series),
    }
    race(f"counts, {label}", each(lambda a: bitsieve.unique(a, return_counts=True)), peers, equal)
    peers = {"Polars": each(lambda p: pl.Series(p[0]).is_in(pl.Series(p[1]).implode()), pairs)}
    if large and limit <= 10**9:
        peers["NumPy, by table"] = each(lambda p: np.isin(*p, kind="table"), pairs)
    else:
        peers["NumPy"] = each(lambda p: np.isin(*p), pairs)
    race(f"isin, {label}", each(lambda p: bitsieve.isin(*p), pairs), peers, equal)


def race_filters(count: int) -> None:
    urls = [
        f"https://site-{i * 7919 % 10007}.example/articles/{i}/index.html" for i in range(count)
    ]
    column = pa.array(urls)
    ours, theirs = bitsieve.BloomFilter(count, 0.01), rbloom.Bloom(count, 0.01)
    ours.add(urls)
    theirs.update(urls)

    def unchecked(_one: Any, _other: Any) -> bool:
        return True

    def race_bulk(form: str, keys: Any) -> None:
        build = {"rbloom": lambda: rbloom.Bloom(count, 0.01).update(urls)}
        race(f"Bloom add, {form}", lambda: bitsieve.BloomFilter(count).add(keys), build, unchecked)
        look_up = {"rbloom": lambda: list(map(theirs.__contains__, urls))}
        race(f"Bloom lookup, {form}", lambda: ours.contains(keys), look_up, equal)

    race_bulk("list", urls)
    race_bulk("Arrow", column)
    few = urls[: count // 10]
    race(
        "Bloom `in`",
        lambda: [url in ours for url in few],
        {"rbloom": lambda: [url in theirs for url in few]},
        equal,
    )


def race_sets(count: int, limit: int) -> None:
    members, probes = np.random.default_rng(1).integers(0, limit, (2, count), np.uint32)
    label = f"{count:.0e} below {limit:.0e}"
    builds = {
        "pyroaring": lambda: pyroaring.BitMap(array.array("I", members.tobytes())),
        "pyroaring, after np.sort": lambda: pyroaring.BitMap(
            array.array("I", np.sort(members).tobytes())
        ),
    }
    theirs = builds["pyroaring, after np.sort"]()
    race(
        f"IntSet build, {label}",
        lambda: bitsieve.IntSet(members),
        builds,
        lambda a, b: len(a) == len(b),
    )
    ours, listed = bitsieve.IntSet(members), probes.tolist()
    look_up = {"pyroaring": lambda: [key in theirs for key in listed]}
    race(f"IntSet contains, {label}", lambda: ours.contains(probes), look_up, equal)
    race(f"IntSet `in`, {label}", lambda: [key in ours for key in listed], look_up, equal)


def main() -> None:
    types = ("uint32", "int64")
    works: dict[str, list[Callable[[], None]]] = {
        "large": [partial(race_arrays, n, t, 10**9) for n in (10**7, 10**8) for t in types],
        "small": [partial(race_arrays, 10**n, t, 10**9) for n in (1, 3, 4, 5) for t in types],
        "sparse": [partial(race_arrays, 10**n, "int64", 9 * 10**18) for n in (3, 5, 7)],
        "filters": [partial(race_filters, 10**7)],
        "sets": [partial(race_sets, 10**7, limit) for limit in (10**8, 10**9)],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", action="append", choices=list(works))
    print(
        "| work | bitsieve ms | fastest peer | time against bitsieve |\n| --- | --- | --- | --- |"
    )
    for name in parser.parse_args().work or works:
        for work in works[name]:
            work()


if __name__ == "__main__":
    main()
