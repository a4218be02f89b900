"""The examples in the docs run. Where a line of Python ends in `# gives X`, X is its value."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

FILES = """
seq 9 | tee ids.txt | bitsieve sort -o ids.npy; bitsieve set or ids.txt -o buyers.roaring
printf 'id,page\\n7,a\\n70,b\\n' | gzip >visits.csv.gz; printf '0123\\n+123\\n' >calls.txt
printf 'u\\nv\\nu\\n' >urls.txt; echo bad.example >bad.txt; echo ok@bad.example >good.txt
printf '%s\\n' no@bad.example ok@bad.example >senders.txt
crawl() { cat urls.txt; }; fetch() { wc -l; }
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readmes_commands(shell):
    first, tour = blocks("README.md", "sh")[:2]
    lines = [line for line in first.splitlines() if line != "./run test"]
    assert shell("\n".join(lines).replace("./run", "bitsieve").replace("1e8", "1e4")) == ""
    assert shell(FILES + tour).splitlines()[-7:] == [
        "7",
        "0123",
        "+123",
        "u",
        "v",
        "2",
        "ok@bad.example",
    ]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = "\n".join(block for block in blocks(page, "python") if "cupy" not in block)
    checked, count = re.subn(
        r"^(\S.*?) +# gives (.*)$", r"assert str(\1) == r'''\2'''", program, flags=re.M
    )
    assert count > 0
    exec(checked, {})
