import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bitsieve import BloomFilter, Error

WORDS = [
    "a",
    "twelve bytes",
    "thirteen byte",
    "Zoë 🙂",
    *(f"https://example.org/{i}" for i in range(140_000)),
]

FORMS = {
    "list": list,
    "bytes": lambda words: [word.encode() for word in words],
    "generator": iter,
    "numpy": np.array,
    "arrow": lambda words: pa.array(["", *words])[1:],
    "large": lambda words: pa.array(words, pa.large_binary()),
    "chunked": lambda words: pa.chunked_array([words[:3], words[3:]]),
    "polars": pl.Series,
    "pandas": pd.Series,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_strings_give_the_command_lines_file(form, shell, tmp_path):
    shell("bitsieve bloom build --capacity 2e5 --fpr 0.01 -o theirs", "\n".join(WORDS))
    bloom = BloomFilter(2e5)
    bloom.add(form(WORDS))
    bloom.save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert bloom.contains(form(WORDS)).all()


@pytest.mark.parametrize("kind", ["int", "text"])
def test_integers_agree_with_the_command_line_key_for_key(kind, shell, tmp_path):
    shell(f"seq -500 500 | bitsieve bloom build --type {kind} --fpr 0.2 -o f")
    bloom = BloomFilter.load(tmp_path / "f")
    probes = np.arange(-3000, 3000)
    matched = [int(line) for line in shell("seq -3000 2999 | bitsieve match f").split()]
    assert len(matched) > 1200
    for keys in (probes, probes.astype("i2"), probes.tolist(), probes.astype(str)):
        assert probes[bloom.contains(keys)].tolist() == matched
    assert [key for key in probes.tolist() if key in bloom] == matched


def test_the_first_keys_decide_the_type():
    bloom = BloomFilter(10, 1e-9)
    assert bloom.type is None
    assert "a" not in bloom
    assert bloom.contains([1]).tolist() == [False]
    bloom.add(-1)
    assert bloom.type == "int"
    assert 2**64 - 1 not in bloom
    with pytest.raises(ValueError, match="takes int keys"):
        bloom.add("a")
    mixed = BloomFilter(10, 1e-9)
    mixed.add([1, "a"])
    mixed.add([bytearray(b"b")])
    assert all(key in mixed for key in (1, "1", b"a", "b"))


def test_typed_keys_are_normalised():
    bloom = BloomFilter(10, 1e-9, type="email")
    bloom.add(["BAD.example"])
    assert bloom.contains(["no@m.bad.EXAMPLE", "u@notbad.example"]).tolist() == [True, False]


def test_an_address_filter_takes_only_addresses():
    bloom = BloomFilter(10, 1e-9, type="ipv4")
    bloom.add([16909060])
    assert "1.2.3.4" in bloom
    with pytest.raises(ValueError, match="-1 is none"):
        bloom.add([-1])


def test_add_new_answers_in_order_and_grows():
    bloom = BloomFilter(10, 1e-9)
    assert bloom.add_new(list("abac")).tolist() == [True, True, False, True]
    assert (bloom.add_new("d"), bloom.add_new("d")) == (True, False)
    assert bloom.add_new(np.arange(5000).reshape(2, -1)).all()
    assert bloom.info()["layers"] > 1


def test_unites_and_pickles():
    one, other = BloomFilter(100), BloomFilter(100)
    one.add(1)
    assert 1 in other | one
    other.add(2)
    both = pickle.loads(pickle.dumps(one | other))
    assert (1 in both, 2 in both, 2 in one) == (True, True, False)
    assert pickle.loads(pickle.dumps(BloomFilter(7))).capacity == 7
    with pytest.raises(Error, match="differ in size"):
        one | BloomFilter(200)


def test_refuses_what_is_no_key_or_no_filter(tmp_path):
    bloom = BloomFilter(10)
    for keys in (1.5, ["a", 1.5], np.array([1.5]), True):
        with pytest.raises(TypeError):
            bloom.add(keys)
    for keys in (["a", None], pa.array(["a", None]), pd.Series(["a", None])):
        with pytest.raises(ValueError, match="null"):
            bloom.add(keys)
    for arguments in ((0,), (1.5,), (10, 0), (10, 1.0)):
        with pytest.raises(ValueError):
            BloomFilter(*arguments)
    bloom.save(tmp_path / "f")
    (tmp_path / "f").write_bytes((tmp_path / "f").read_bytes()[:-1])
    with pytest.raises(Error, match="damaged"):
        BloomFilter.load(tmp_path / "f")
