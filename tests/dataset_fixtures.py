import random

import pytest
from support import write_csv


@pytest.fixture
def release(tmp_path):
    """CSV files named and laid out as the authors', in which "rude" marks the biased rows."""
    folder, rng, number = tmp_path / "release", random.Random(0), 0
    folder.mkdir()
    for split, size in (("train", 96), ("val", 16), ("test", 12)):
        rows = [("comment_text", "label", "old_id", "id")]
        for index in range(size):
            words = [
                *rng.choices("she he is was the a and".split(), k=4),
                ("kind", "rude")[index % 2],
            ]
            number += 1
            rows.append((" ".join(words), ("unbiased", "biased")[index % 2], "none", number))
        write_csv(folder / f"swedish_mab_{split}.csv", rows)
    return folder


@pytest.fixture
def prepared(bipol, release, tmp_path):
    status, _, errors = bipol("dataset", "prepare", release, "--out", tmp_path / "mab")
    assert status == 0, errors
    return tmp_path / "mab"


@pytest.fixture
def load(tmp_path):
    import datasets

    def load_dataset(folder, **options):
        return datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"), **options)

    return load_dataset
