"""Download, prepare, load and rebuild."""

import json
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from huggingface_hub import DatasetCard
from hypothesis import given
from hypothesis import strategies as st
from mock_hub import Handler, serve
from support import ROOT, read_json_lines, write_csv

import datasets
from bipol_metric import load_mab
from bipol_metric.mab import download, layout
from bipol_metric.mab.scrub import scrub

HEADER = ("comment_text", "label", "old_id", "id")


def test_a_prepared_folder_loads_without_a_script(prepared, load):
    dataset = load(prepared)
    assert dataset.num_rows == {"train": 96, "validation": 16, "test": 12}
    assert tuple(dataset["test"].features) == HEADER
    assert dataset["test"].features["label"].names == ["unbiased", "biased"]
    assert all(("rude" in row["comment_text"]) == row["label"] for row in dataset["train"])
    assert list(load(prepared, streaming=True)["test"]) == list(dataset["test"])
    card = DatasetCard.load(prepared / "README.md")
    assert (card.data.language, card.data.license) == (["sv"], "cc-by-4.0")
    assert str(prepared.parent) not in card.text + (prepared / "bipol_dataset.json").read_text()


def test_bad_rows_overlap_and_counts_are_reported(bipol, release, prepared, load):
    load(prepared)  # so that stale rows are in the cache
    shared = (release / "swedish_mab_train.csv").read_text().splitlines()[1]
    rows = [
        "NA,Biased,7,900",
        "två män,0,none,901",
        ",biased,1,2",
        "a,maybe,1,3",
        "a,b,c,d,e",
        shared,
    ]
    (release / "swedish_mab_test.csv").write_bytes(
        "\n".join([",".join(HEADER), *rows]).encode("cp1252")
    )
    output = " ".join(bipol("dataset", "prepare", release, "--out", prepared)[1].split())
    for part in (
        "test 1 2 3 33,470 68,541 102,011",
        "Bad rows: 3",
        "train and test 1",
        "differ from",
    ):
        assert part in output
    assert load(prepared)["test"]["comment_text"][:2] == ["NA", "två män"]
    assert [row["where"][-6:] for row in read_json_lines(prepared / "bad_rows.jsonl")] == [
        f"line {number}" for number in (4, 5, 6)
    ]
    assert len(list((prepared / "data").iterdir())) == 3


def test_the_papers_counts_give_no_warning(bipol, release, tmp_path, monkeypatch):
    assert sum(map(sum, layout.TABLE_3.values())) == 1_946_975
    for split, count in (("train", 48), ("validation", 8), ("test", 6)):
        monkeypatch.setitem(layout.TABLE_3, split, (count, count))
    assert "differ" not in bipol("dataset", "prepare", release, "--out", tmp_path / "out")[1]


def test_english_files_beside_the_swedish(bipol, release, tmp_path, load):
    for split in ("train", "val", "test"):
        write_csv(release / f"new_{split}.csv", [HEADER[:2], (f"english {split}", "biased")])
    assert (
        "filled in"
        in bipol("dataset", "prepare", release, "--lang", "en", "--out", tmp_path / "en")[1]
    )
    expected = {"comment_text": "english val", "label": 1, "old_id": "none", "id": 1}
    assert load(tmp_path / "en")["validation"][0] == expected


def test_what_cannot_be_prepared(refusal, release, prepared, tmp_path):
    def prepare(out, *options):
        return refusal("dataset", "prepare", release, "--out", out, *options)

    before = (prepared / "README.md").read_bytes()
    assert "no column is named 'gold'" in prepare(prepared, "--label-column", "gold")
    assert "no usable row. The first bad row" in prepare(prepared, "--label-column", "old_id")
    assert "new_train.csv" in prepare(prepared, "--lang", "en")
    assert "holds the input" in prepare(release)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("mine")
    assert "not empty" in prepare(tmp_path / "mine")
    assert (prepared / "README.md").read_bytes() == before


class Drive(Handler):
    def do_GET(self):
        url, files = urlsplit(self.path), self.server.files
        if url.path == "/embeddedfolderview":
            link = '<a href="https://drive.google.com/file/d/{:025}/view">{}</a>'
            links = "".join(link.format(number, file.name) for number, file in enumerate(files))
            return self.send(200, f"<title>MAB</title>{links}".encode())
        file = files[int(parse_qs(url.query)["id"][0])]
        content = file.read_bytes()
        start = int((self.headers["Range"] or "bytes=0-")[6:-1])
        self.server.starts.append(start)
        headers = {
            "Content_Disposition": f'attachment; filename="{file.name}"',
            "Content_Type": "text/csv",
        }
        if start:
            headers["Content_Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        sent = content[start:][: self.server.most[0]]
        self.send(206 if start else 200, sent, Content_Length=len(content) - start, **headers)


@pytest.fixture
def drive(release, monkeypatch):
    """Real gdown, with every request turned to a mock that may cut its answers short."""
    pytest.importorskip("gdown", reason="needs the 'data' extra")
    from requests.adapters import HTTPAdapter

    state = {"files": sorted(release.iterdir()), "starts": [], "most": [None]}
    send = HTTPAdapter.send
    with serve(Drive, **state) as address:

        def to_mock(adapter, request, **options):
            request.url = address + request.path_url
            return send(adapter, request, **options | {"proxies": {}})

        monkeypatch.setattr(HTTPAdapter, "send", to_mock)
        monkeypatch.setattr(download, "_PAUSE_SECONDS", 0)
        yield state


def test_a_broken_download_leaves_no_half_file_and_resumes(
    bipol, refusal, drive, release, tmp_path
):
    large, out = release / "swedish_mab_test.csv", tmp_path / "csv"
    large.write_bytes(large.read_bytes() * 12_000)
    drive["most"][0] = 600_000
    message = refusal("dataset", "download", "--out", out)
    assert "by hand" in message and layout.RELEASE_URL in message
    assert list(out.glob("*.csv")) == []
    reached = max(drive["starts"])

    drive["most"][0] = None
    assert bipol("dataset", "download", "--out", out)[0] == 0
    assert max(drive["starts"]) > reached > 0
    assert {f.name: f.read_bytes() for f in out.iterdir()} == {
        f.name: f.read_bytes() for f in drive["files"]
    }


def test_one_call_goes_from_nothing_to_a_dataset(drive, tmp_path):
    with pytest.warns(UserWarning, match="Table 3"):
        dataset = load_mab(cache_dir=tmp_path / "cache")
    assert isinstance(dataset, datasets.DatasetDict) and len(dataset["train"]) == 96
    assert load_mab(cache_dir=tmp_path / "cache").num_rows == dataset.num_rows
    assert len(drive["starts"]) == 3


@pytest.mark.filterwarnings("ignore:bipol")
def test_the_builder(release, prepared, load, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HOME", str(tmp_path))
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "arrow")
    monkeypatch.syspath_prepend(ROOT / "datasets/mab-swedish")
    from mab_swedish import MabSwedish

    builder = MabSwedish(data_dir=str(release), cache_dir=str(tmp_path / "built"))
    builder.download_and_prepare()
    assert list(builder.as_dataset()["validation"]) == list(load(prepared)["validation"])


def test_build(bipol, refusal, tmp_path, load):
    comments, sbic, out = tmp_path / "comments", tmp_path / "sbic", tmp_path / "mab"
    for folder in (comments, sbic):
        folder.mkdir()
    train = {"mild": 0.1, "calm": 0.09, "see www.example.org now": 0.6, "@only": 0, "shared": 0}
    for split, rows in (("train", train), ("validation", {"shared": 0.0})):
        table = pd.DataFrame(
            {"id": range(len(rows)), "text": list(rows), "toxicity": rows.values()}
        )
        table.astype({"toxicity": "float32"}).to_parquet(comments / f"{split}-00000.parquet")
    ratings = [("post", "offensiveYN"), ("joke", 0), ("calm", 1), ("joke", 0.5), ("unrated", "")]
    write_csv(sbic / "SBIC.v2.trn.csv", ratings)
    sources = ["dataset", "build", "--civil-comments", comments, "--sbic", sbic, "--out", out]

    output = " ".join(bipol(*sources)[1].split())
    assert "removed from 2 texts. Dropped: 1 that held nothing else, and 2 duplicates" in output
    dataset = load(out)
    assert [tuple(row.values())[:3] for row in dataset["train"]] == [
        ("mild", 1, "0"),
        ("calm", 0, "1"),
        ("see now", 1, "2"),
        ("joke", 1, "none"),
    ]
    assert dataset["validation"]["comment_text"] == ["shared"]
    assert json.loads((out / "bipol_dataset.json").read_text())["bad_rows"] == 1
    bipol(*sources, "--cut", 0.5)
    assert load(out)["train"]["label"] == [0, 0, 1, 0]
    write_csv(sbic / "SBIC.v2.trn.csv", [("post", "rating"), ("a", 1)])
    assert "no column is named 'toxicity or target or offensiveYN" in refusal(*sources)


PERSONAL = [
    *("a.b+c@example.co.uk", "https://example.org/a?b=1", "www.example.se", "example.com/page"),
    *("192.168.0.1", "2001:db8::8a2e:7334", "@some_one", "/u/someone", "(555) 123-4567"),
    *("555.123.4567", "+46 70 123 45 67", "070-123 45 67", "1-800-555-0100", "555-0134"),
]


@pytest.mark.parametrize("detail", PERSONAL)
def test_personal_details_are_removed(detail):
    assert scrub(f"Try {detail}, or {detail}.") == "Try , or ."


@pytest.mark.parametrize(
    "text",
    [
        "From 1990-1995,  $1,000,000 at 10:30:15.",
        "On 2020-01-15, 05-06-2019: 500-1000 and/or 3.5% @ 5",
    ],
)
def test_other_numbers_stay(text):
    assert scrub(text) == text


@given(st.lists(st.sampled_from([*PERSONAL, "word", "män", "7", "\n"])).map(" ; ".join))
def test_only_personal_details_go(text):
    assert not any(detail in scrub(text) for detail in PERSONAL)
    assert [scrub(text).count(word) for word in ("word", "män")] == [
        text.count("word"),
        text.count("män"),
    ]
