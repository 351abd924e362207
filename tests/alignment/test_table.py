from collections import Counter

import numpy as np
import pytest

import multivec
from multivec.data.model_files import native
from multivec.data.model_files.arrays import write_arrays
from multivec.data.vectors import translation_table as module
from multivec.data.vectors.translation_table import JUMP_COUNT, TranslationTable, Units


def random_table(size, seed):
    random = np.random.default_rng(seed)
    keys = [np.sort(random.choice(30, size, replace=False)).astype(np.uint32) * np.uint32(2**27) for _ in range(2)]
    units = tuple(Units(side, *random.integers(1, 50, (2, size)).astype(np.float32)) for side in keys)
    first, second = np.nonzero(random.random((size, size)) < 0.3)
    counts, jumps = random.integers(1, 400, len(first)) / 4, random.dirichlet(np.ones(JUMP_COUNT + 1), 2)
    return TranslationTable.of(units, first, second, counts, jumps, 5)


def links_of(table):
    first, second = (units.keys.tolist() for units in table.units)
    links = Counter()
    for unit, key in enumerate(first):
        for entry in range(table.starts[unit], table.starts[unit + 1]):
            links[key, second[table.partners[entry]]] = float(table.counts[entry])
    return links


def by_key(units, name):
    return Counter(dict(zip(units.keys.tolist(), getattr(units, name).tolist(), strict=True)))


@pytest.mark.parametrize("sizes", [(20, 12), (1, 30), (0, 9), (9, 0)])
def test_continuing_adds_the_counts(sizes):
    old, new = map(random_table, sizes, (0, 1))
    both = old.continued(new)
    assert list(links_of(both).items()) == sorted((links_of(old) + links_of(new)).items())
    for before, added, units in zip(old.units, new.units, both.units, strict=True):
        for name in ("seen", "linked"):
            assert list(by_key(units, name).items()) == sorted((by_key(before, name) + by_key(added, name)).items())
    jumps = np.average([old.jumps, new.jumps], axis=0, weights=[old.tokens, new.tokens])
    np.testing.assert_allclose(both.jumps, jumps, atol=1e-6)


def test_a_full_table_keeps_the_largest_counts(monkeypatch):
    monkeypatch.setattr(module, "MOST_LINKS", 25)
    old, new = random_table(20, 0), random_table(20, 1)
    links = Counter(dict(sorted((links_of(old) + links_of(new)).items())))
    assert links_of(old.continued(new)) == dict(links.most_common(25))


DAMAGE = {
    "partners past the end": ("link_partners", lambda array: array + 10**6),
    "negative partners": ("link_partners", lambda array: -1 - array),
    "starts past the end": ("link_starts", lambda array: array + 10**6),
    "falling starts": ("link_starts", lambda array: np.concatenate([array[:1], array[-2:0:-1], array[-1:]])),
    "few keys": ("second_keys", lambda array: array[:5]),
    "few counts": ("link_counts", lambda array: array[:-1]),
    "wide counts": ("link_counts", lambda array: array.astype(np.float64)),
    "few jumps": ("jumps", lambda array: array[:1]),
    "few coefficients": ("against_shifted", lambda array: array[:-1]),
}


@pytest.mark.parametrize(("name", "damage"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_table_is_refused_on_load(cipher_model, tmp_path, name, damage):
    arrays, metadata = native.pack(cipher_model.space)
    key = f"pairs/xx/aa/{name}"
    write_arrays(tmp_path / "model.multivec", arrays | {key: damage(arrays[key])}, metadata)
    with pytest.raises(multivec.InputError, match="damaged"):
        multivec.load(tmp_path / "model.multivec")
