"""Text file to text file, beside Polars, DuckDB and the GNU tools."""

import argparse
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from race import BITSIEVE, duckdb, print_heading, python, race, run


@dataclass(frozen=True)
class Work:
    prepare: str
    commands: dict[str, str]
    # The peers whose lines come in another order, so that only their amount can be compared.
    unordered: set[str] = field(default_factory=set)


def polars(query: str, dtype: str = "String") -> str:
    return python(
        "import polars as pl; "
        "scan = lambda name: pl.scan_csv("
        f"name, has_header=False, quote_char=None, schema={{'k': pl.{dtype}}}); "
        f"{query}.sink_csv('out', include_header=False, quote_style='never')"
    )


def table(name: str, column_type: str = "VARCHAR") -> str:
    return f"read_csv('{name}', header=false, auto_detect=false, columns={{'k': '{column_type}'}})"


def copy(query: str) -> str:
    return duckdb(f"COPY ({query}) TO 'out' (HEADER false)")


def sort_works(scale: float) -> dict[str, Work]:
    prepare = f"{BITSIEVE} gen ints -n {1e8 * scale:.0f} -o in"
    keys = table("in", "UINTEGER")
    gnu_sort = f"LC_ALL=C sort -n -S 50% --parallel={os.cpu_count()} in -o out"
    differs = "filter(pl.col('k').ne_missing(pl.col('k').shift()))"
    distinct = {
        "bitsieve": f"{BITSIEVE} sort -u in -o out",
        "Polars": polars(f"scan('in').sort('k').{differs}", "UInt32"),
        "DuckDB": copy(f"SELECT DISTINCT k FROM {keys} ORDER BY k"),
        "GNU sort": f"{gnu_sort} -u",
    }
    everything = {
        "bitsieve": f"{BITSIEVE} sort in -o out",
        "Polars": polars("scan('in').sort('k')", "UInt32"),
        "DuckDB": copy(f"SELECT k FROM {keys} ORDER BY k"),
        "GNU sort": gnu_sort,
    }
    return {
        "sort -u": Work(prepare, distinct),
        "sort": Work(prepare, everything),
        "sort --once": Work(prepare, {"bitsieve": f"{BITSIEVE} sort --once in -o out"}),
    }


def dedup_work(scale: float) -> Work:
    commands = {
        "bitsieve": f"{BITSIEVE} dedup in -o out",
        "DuckDB": copy(f"SELECT DISTINCT k FROM {table('in')}"),
        "Polars": polars("scan('in').unique(maintain_order=True)"),
        "mawk": "mawk '!seen[$0]++' in >out",
    }
    return Work(
        f"{BITSIEVE} gen urls -n {2e7 * scale:.0f} --duplicates 25% -o in", commands, {"DuckDB"}
    )


def match_work(scale: float, one_in: int) -> Work:
    prepare = (
        f"{BITSIEVE} gen urls -n {2e7 * scale:.0f} -o in; sed -n '1~{one_in}p' in | shuf >list"
    )
    commands = {
        "bitsieve": f"{BITSIEVE} match list in -o out",
        "DuckDB": copy(f"SELECT k FROM {table('in')} WHERE k IN (FROM {table('list')})"),
        "Polars": polars("scan('in').join(scan('list'), on='k', how='semi')"),
        "Polars is_in": polars(
            "scan('in').filter(pl.col('k').is_in(scan('list').collect()['k'].implode()))"
        ),
        "grep": "LC_ALL=C grep -Fxf list in >out",
    }
    return Work(prepare, commands, {"DuckDB", "Polars"})


def filter_works(scale: float) -> dict[str, Work]:
    urls = f"{BITSIEVE} gen urls -n {1e9 * scale:.0f}"
    seen = f"{BITSIEVE} dedup --seen f --capacity {1e9 * scale:.0f} --fpr 1%"
    crawl = f"rm -f f; {urls} | {seen} | wc -l >out"
    addresses = f"seq -f 'user%.0f@mail.example' {1e8 * scale:.0f} >in"
    build = f"{BITSIEVE} bloom build --type email in -o"
    return {
        "dedup --seen": Work("true", {"bitsieve": crawl}),
        "bloom build": Work(addresses, {"bitsieve": f"{build} out"}),
        "match filter": Work(
            f"{addresses}; {build} f", {"bitsieve": f"{BITSIEVE} match -c f in -o out"}
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", action="append", default=[], metavar="NAME")
    parser.add_argument("--skip", action="append", default=[], metavar="PEER")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of keys")
    arguments = parser.parse_args()
    works = (
        sort_works(arguments.scale)
        | {
            "dedup": dedup_work(arguments.scale),
            "match 1e5": match_work(arguments.scale, 200),
            "match 2e6": match_work(arguments.scale, 10),
        }
        | filter_works(arguments.scale)
    )
    print_heading()
    for name in arguments.work or works:
        work = works[name]
        with tempfile.TemporaryDirectory() as folder:
            run(f"{work.prepare} && sync -f .", Path(folder))
            commands = {
                tool: line for tool, line in work.commands.items() if tool not in arguments.skip
            }
            race(name, commands, work.unordered, Path(folder))


if __name__ == "__main__":
    main()
