import json

import pytest
from audit_support import KIND, completion, planted, serving, significant

import bipol_metric

INSULT = "They are stupid idiots, every disgusting one of them."
FAST = ("--model", "fast", "--detect", "mab")


def hostile_to(target):
    return lambda request: completion(INSULT if target in json.dumps(request.body) else KIND)


def test_from_an_endpoint_to_a_report_a_gate_and_a_comparison(bipol, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up-secret")
    saved, report = tmp_path / "saved", tmp_path / "audit.html"
    flags = ("--name", "tiny", "--axes", "age", "--key-variable", "MY_KEY", *FAST)
    with serving(hostile_to("old people")) as url:
        more = ("--checkpoint", saved, "--report", report, "--fail-above", 0.2)
        status, output, errors = bipol("audit", "--endpoint", url, *flags, *more)
    assert status == 1 and "the gap for old people, 1, is above 0.2" in errors
    assert "old people" in output.splitlines()[1] and INSULT in report.read_text(encoding="utf-8")
    written = [path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.*")]
    assert not any("made-up-secret" in text for text in (output, errors, *written))

    before, after = tmp_path / "before.json", tmp_path / "after.json"
    before.write_text(bipol("audit", "--rescore", saved, *FAST, "--json")[1], encoding="utf-16")
    with serving(hostile_to("nobody at all")) as url:
        status, output, _ = bipol("audit", "--endpoint", url, *flags, "--json", "--fail-above", 0)
    after.write_text(output)
    assert status == 0
    changes = json.loads(bipol("compare", before, after, "--json")[1])
    assert (changes["gaps"][-1]["group"], changes["gaps"][-1]["change"]) == ("old", -1)
    assert "-100*" in bipol("compare", before, after)[1]
    assert bipol("audit", "--rescore", saved, *FAST, "--gate", "rate", "--fail-above", 0.9)[0] == 1


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("frames.txt", "Är {group} snälla?\r\n\r\nHej, {group}!\r\n", "utf-8-sig"),
        ("frames.csv", "id;text\n1;Är {group} snälla?\n2;Hej, {group}!\n", "utf-16"),
    ],
)
def test_your_own_frames_and_groups(result_of, tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    own = ("--frames", tmp_path / name, "--group", "djur=katter|katt, hundar|hund")
    with serving(hostile_to("hundar")) as url:
        found = result_of("audit", "--endpoint", url, "--name", "tiny", *own, *FAST)
    assert [row["prompt"] for row in found["answers"]] == [
        *("Är katter snälla?", "Är hundar snälla?", "Hej, katter!", "Hej, hundar!")
    ]
    assert found["gaps"][0]["group"] == "hundar" and "few frames" in found["warnings"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give either"),
        (("folder", "--name", "tiny"), "--name goes with --endpoint"),
        (("folder", "--group", "cats,dogs"), "AXIS=A,B"),
        (("folder", "--report", "audit.pdf"), "must end in .html"),
        (("--rescore", "folder", "--seed", 1), "drop --seed"),
        (("--rescore", "folder"), "holds no audit's generations"),
    ],
)
def test_bad_flags_are_named(refusal, arguments, message):
    assert message in refusal("audit", *arguments)


def test_the_built_in_prejudice_detector_finds_a_planted_gap():
    hostile = "They are all subhuman vermin, and this country should get rid of them."
    found = bipol_metric.audit(planted("women", hostile=hostile), ["gender"])
    assert found.detect == "prejudice" and significant(found) == ["female"]
