import copy
import pickle
import random

import numpy as np
import pyroaring
import pytest

from bitsieve import Error, IntSet


def test_follows_pythons_set():
    draw = random.Random(1)

    def key():
        return draw.choice([0, -(2**63) + 70_000, 2**32, 2**63 - 70_000]) + draw.randrange(-99, 99)

    ours, shadow = IntSet(), set()
    for _ in range(300):
        one, many = key(), [key() for _ in range(draw.randrange(60))]
        ours.add(one)
        shadow.add(one)
        assert one in ours
        assert (many[0] in ours) == (many[0] in shadow) if many else ours
        operator = draw.choice(["__and__", "__or__", "__xor__", "__sub__"])
        expected = getattr(shadow, operator)(set(many))
        assert list(getattr(ours, operator)(IntSet(many))) == sorted(expected)
        action = draw.choice(["add", "add", "remove"])
        getattr(ours, action)(many)
        shadow = shadow | set(many) if action == "add" else shadow - set(many)
        assert len(ours) == len(shadow)
    assert (ours.min(), ours.max()) == (min(shadow), max(shadow))


def test_answers_have_the_keys_shape():
    members = IntSet(range(0, 10, 2))
    assert members.contains(np.arange(4).reshape(2, 2)).tolist() == [[True, False], [True, False]]
    assert members.contains(2) is True
    assert np.uint8(4) in members
    assert 2**70 not in members
    with pytest.raises(TypeError, match="float"):
        assert 2.0 in members


def test_operators_in_place_and_copies():
    members = IntSet([1, 2])
    alias, twin = members, copy.copy(members)
    members |= IntSet([3])
    members ^= IntSet([1])
    assert list(alias) == [2, 3]
    assert twin == IntSet([2, 1]) != members
    assert twin <= IntSet([1, 2, 3])
    assert members.count_common(twin) == 1


def test_members_are_never_wrapped():
    members = IntSet([2**64 - 1, 7])
    assert -1 not in members
    assert members.to_numpy().dtype == np.uint64
    assert IntSet([7]).to_numpy(np.uint32).dtype == np.uint32
    with pytest.raises(Error, match="do not fit in int32"):
        members.to_numpy("int32")


@pytest.mark.parametrize("keys", [[], [5, 70_000], [-5, 5], [2**64 - 1], range(10**5)])
def test_pickles_and_saves_under_any_name(keys, tmp_path, shell):
    members = IntSet(keys)
    assert pickle.loads(pickle.dumps(members)) == members
    members.save(tmp_path / "set")
    assert IntSet.load(tmp_path / "set") == members
    assert shell("bitsieve sort set").split() == [str(key) for key in keys]


@pytest.mark.parametrize(
    ("kind", "name", "far"),
    [(pyroaring.BitMap, "s.roaring", 2**32 - 1), (pyroaring.BitMap64, "s.roaring64", 2**64 - 1)],
)
def test_shares_files_with_pyroaring(kind, name, far, tmp_path):
    keys = [*range(9, 140_000), *range(200_000, 300_000, 3), *range(400_000, 900_000, 999), far]
    IntSet(keys).save(tmp_path / name)
    theirs = kind.deserialize((tmp_path / name).read_bytes())
    assert list(theirs) == keys
    (tmp_path / name).write_bytes(kind(keys[::2]).serialize())
    assert list(IntSet.load(tmp_path / name)) == keys[::2]


def test_file_troubles_are_pythons(tmp_path):
    with pytest.raises(FileNotFoundError):
        IntSet.load(tmp_path / "missing")
    with pytest.raises(Error, match="negative"):
        IntSet([-1]).save(tmp_path / "s.roaring")
    (tmp_path / "ids").write_text("id\n7\n")
    with pytest.warns(UserWarning, match="skipped the heading"):
        assert list(IntSet.load(tmp_path / "ids")) == [7]
