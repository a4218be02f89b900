"""Times every feature through every interface, each cell beside its fastest peer.

By default the shapes take turns over the works and sizes. With any of --interface, --work, --shape,
--size or --threads, all the cells that fit are timed.
"""

import argparse
import dataclasses
import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import in_library
import in_python
import in_shell
from cells import LINE_SHAPES, REAL_IDS, Cell, key_types, real_ids
from race import BUILD

CORES = len(os.sched_getaffinity(0))
INTERFACES = {"C++": in_library, "Python": in_python, "files": in_shell, "pipes": in_shell}
SET_WORKS = ["set build", "set lookup", "set and", "set or", "set xor", "set minus"]
TEXT_WORKS = ["sort", "sort -u", "sort --counts", "count", "set and"]
TEXT_WORKS += [f"sort -u {form}" for form in ["column", "gzip", "ipv4", "phone"]]


def families() -> list[tuple[str, list[str], list[str], dict[float, int]]]:
    """An interface, works, shapes, and for each size how many shapes a work takes by default."""
    keys = list(key_types())
    return [
        (
            "C++",
            ["sort", "unique", "counts"],
            keys,
            {1e3: 8, 1e4: 8, 1e5: 8, 1e6: 8, 1e7: 4, 1e8: 0},
        ),
        ("C++", SET_WORKS, keys, {1e3: 4, 1e5: 4, 1e6: 2}),
        ("C++", ["Bloom add", "Bloom lookup"], keys, {1e3: 2, 1e5: 2, 1e7: 1, 1e8: 0}),
        ("C++", ["Bloom add 1e-6", "Bloom lookup 1e-6"], keys, {1e3: 1, 1e5: 1, 1e7: 1}),
        ("Python", ["sort", "unique", "counts", "isin"], keys, {1e3: 6, 1e5: 6, 1e7: 2, 1e8: 0}),
        ("Python", SET_WORKS[:3], keys, {1e3: 2, 1e5: 2, 1e6: 1}),
        ("Python", ["set in"], keys, {1e3: 2, 1e5: 2}),
        (
            "Python",
            ["Bloom add", "Bloom lookup", "Bloom in"],
            LINE_SHAPES,
            {1e3: 1, 1e5: 2, 1e6: 1},
        ),
        ("files", TEXT_WORKS, keys, {1e3: 1, 1e5: 1, 1e7: 1}),
        ("files", ["sort .npy"], keys, {1e3: 1, 1e5: 1, 5e7: 0}),
        (
            "files",
            ["dedup", "dedup --seen", "match", "match filter"],
            LINE_SHAPES,
            {1e3: 1, 1e5: 1, 3e6: 1},
        ),
        ("pipes", ["sort", "sort -u"], keys, {1e3: 1, 1e5: 1, 1e7: 1}),
        ("pipes", ["dedup", "match"], LINE_SHAPES, {1e3: 1, 1e5: 1, 3e6: 1}),
    ]


def usual_cells() -> Iterator[Cell]:
    for interface, works, shapes, sizes in families():
        turns = itertools.cycle(shapes)
        for size, shapes_each in sizes.items():
            for threads in {CORES, CORES if size < 1e6 else 1}:
                for _, work in itertools.product(range(shapes_each), works):
                    yield Cell(interface, work, next(turns), int(size), threads)
            next(turns)  # so that a work meets other shapes at the next size
        for shape in REAL_IDS if shapes is not LINE_SHAPES else []:
            for work in works[:3]:
                yield Cell(interface, work, shape, real_ids().shape[1], CORES)

    for shape in key_types():
        yield Cell("files", "sort .npy", shape, 5 * 10**7, CORES)
    for work in ["unique", "sort"]:
        yield Cell("C++", work, "dense", 10**8, 1)
    for work in ["Bloom add", "Bloom lookup"]:
        yield Cell("C++", work, "sparse-64", 10**8, 1)
    yield Cell("Python", "unique", "dense-64", 10**8, CORES)
    yield Cell("files", "sort -u", "dense", 10**8, CORES)
    yield Cell("files", "dedup", "URLs", 2 * 10**7, CORES)
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") > 22e9:
        yield Cell("C++", "unique", "sparse", 10**9, CORES)


def chosen_cells(wanted: argparse.Namespace) -> Iterator[Cell]:
    for interface, works, shapes, sizes in families():
        for work, size, shape in itertools.product(works, wanted.size or sizes, shapes):
            named = [(interface, wanted.interface), (work, wanted.work), (shape, wanted.shape)]
            if all(name in (names or [name]) for name, names in named):
                for threads in wanted.threads or [CORES]:
                    yield Cell(interface, work, shape, int(size), threads)


def time_cells(cells: list[Cell], instructions: str, results: Path) -> None:
    for cell in cells:
        with tempfile.TemporaryDirectory() as folder:
            times = INTERFACES[cell.interface].time_cell(cell, Path(folder))
        ours = times.pop("bitsieve")
        peer = min(times, key=times.__getitem__)
        found = {
            "instructions": instructions,
            "seconds": ours,
            "peer": peer,
            "ratio": times[peer] / ours,
        }
        with results.open("a") as file:
            print(json.dumps(dataclasses.asdict(cell) | found), file=file)
        print(
            f"{cell.interface:7}{cell.work:18}{cell.shape:17}{cell.size:<7.0e}{cell.threads:<3}"
            f"{1e3 * ours:10.4g} ms {times[peer] / ours:7.2f}x {peer}",
            flush=True,
        )


def instruction_sets() -> dict[str, dict[str, str]]:
    """The environment for each. CRoaring and Polars cannot be held back, and keep their best."""
    if "avx512bw" not in Path("/proc/cpuinfo").read_text():
        return {"AVX2": {}}
    held_back = {"BITSIEVE_INSTRUCTIONS": "AVX2", "NPY_DISABLE_CPU_FEATURES": "X86_V4"}
    return {"AVX-512": {}, "AVX2": held_back}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in {
        "interface": str,
        "work": str,
        "shape": str,
        "size": float,
        "threads": int,
    }.items():
        parser.add_argument(f"--{name}", nargs="+", type=kind)
    parser.add_argument("--results", type=Path, default=BUILD / "matrix.jsonl")
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    wanted = parser.parse_args()
    if wanted.worker:
        return time_cells(
            [Cell(*fields) for fields in json.load(sys.stdin)], wanted.worker, wanted.results
        )

    is_usual = not any([wanted.interface, wanted.work, wanted.shape, wanted.size, wanted.threads])
    cells = list(usual_cells() if is_usual else chosen_cells(wanted))
    wanted.results.unlink(missing_ok=True)
    # Libraries count their cores and pick their instructions once, so each choice gets a process.
    for instructions, environment in instruction_sets().items():
        for threads in sorted({cell.threads for cell in cells}):
            cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:threads]))
            worker = [
                sys.executable,
                __file__,
                "--worker",
                instructions,
                "--results",
                str(wanted.results),
            ]
            own = [dataclasses.astuple(cell) for cell in cells if cell.threads == threads]
            subprocess.run(
                ["taskset", "-c", cores, *worker],
                input=json.dumps(own),
                text=True,
                env=os.environ | environment,
                check=True,
            )


if __name__ == "__main__":
    main()
