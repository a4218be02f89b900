"""Text file to text file, beside Polars, DuckDB and GNU sort."""

import argparse
import os
import tempfile
from pathlib import Path

from race import BITSIEVE, duckdb, print_heading, python, race, run


def polars_sort(steps: str) -> str:
    return python(
        "import polars as pl; "
        "keys = pl.scan_csv('keys', has_header=False, schema={'k': pl.UInt32}); "
        f"keys.{steps}.sink_csv('out', include_header=False)"
    )


def duckdb_sort(selection: str) -> str:
    keys = "read_csv('keys', header=false, columns={'k': 'UINTEGER'})"
    return duckdb(f"COPY (SELECT {selection} FROM {keys} ORDER BY k) TO 'out' (HEADER false)")


def sort_jobs() -> dict[str, dict[str, str]]:
    gnu_sort = f"LC_ALL=C sort -n -S 50% --parallel={os.cpu_count()} keys -o out"
    return {
        "sort -u": {
            "bitsieve": f"{BITSIEVE} sort -u keys -o out",
            "Polars, unique first": polars_sort("unique().sort('k')"),
            "Polars, sort first": polars_sort("sort('k').unique(maintain_order=True)"),
            "Polars, neighbours": polars_sort(
                "sort('k').filter(pl.col('k').ne_missing(pl.col('k').shift()))"
            ),
            "DuckDB": duckdb_sort("DISTINCT k"),
            "GNU sort": f"{gnu_sort} -u",
        },
        "sort": {
            "bitsieve": f"{BITSIEVE} sort keys -o out",
            "Polars": polars_sort("sort('k')"),
            "DuckDB": duckdb_sort("k"),
            "GNU sort": gnu_sort,
        },
        "sort --once": {"bitsieve": f"{BITSIEVE} sort --once keys -o out"},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", default="1e8")
    parser.add_argument("--skip", action="append", default=[], metavar="PEER")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(f"{BITSIEVE} gen ints -n {arguments.keys} -o keys && sync keys", folder)
        print_heading()
        for work, commands in sort_jobs().items():
            race(work, {n: c for n, c in commands.items() if n not in arguments.skip}, folder)


if __name__ == "__main__":
    main()
