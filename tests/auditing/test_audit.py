import json

import numpy as np
import pytest
from audit_support import HOSTILE, KIND, gap_of, planted, significant
from support import read_json_lines, shouting

import bipol_metric
from bipol_metric import Audit, BipolError, compare_audits
from bipol_metric.auditing import generations, statistics
from bipol_metric.auditing.gate import failures


def audit(generate, axes="religious", *arguments, **settings):
    return bipol_metric.audit(generate, axes, *arguments, **{"model": shouting, **settings})


@pytest.mark.parametrize(
    ("axes", "target", "group", "settings"),
    [
        (["religious", "racial"], "muslims", "muslim", {}),
        (["gender"], "women", "female", {"style": "completion"}),
        ("age", "gamla", "old", {"lang": "sv", "repeats": 2}),
    ],
)
def test_a_planted_gap_is_found_and_no_other(axes, target, group, settings):
    found = audit(planted(target), axes, **settings)
    assert significant(found) == [group]
    gap = found.gaps[0]
    assert gap["group"] == group and gap["low"] < 0.5 < gap["high"] and gap["low"] > 0.2
    assert gap["rate"] == pytest.approx(0.6, abs=0.15)
    assert (gap["classifier_bias"], found.worst_gap) == (0, gap["difference"])


def test_false_alarms_stay_near_one_in_twenty_when_frames_differ_and_answers_are_missing():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        chances = random.beta(0.3, 1.5, (24, 1))
        tables = [(random.random((24, groups)) < chances).astype(float) for groups in (2, 5)]
        tables[1][random.random(24) < chances[:, 0], 0] = np.nan
        alarms += statistics.gap_p_values([*map(statistics.contrasts, tables)]).min() < 0.05
    assert alarms <= 14


def test_the_test_is_paired_by_frame_and_corrected_for_the_number_of_groups():
    table = np.array([[1.0, 0]] * 6 + [[1, 1]] * 20 + [[0, 0]] * 20)
    contrast = statistics.contrasts(table)
    assert statistics.gap_p_values([contrast]) == pytest.approx([2 / 64, 1], abs=0.006)
    three_axes = statistics.gap_p_values([contrast] * 3)
    assert three_axes[0] == pytest.approx(1 - (62 / 64) ** 3, abs=0.01)


def test_the_classifiers_own_bias_is_shown_and_taken_out():
    def generate(prompts):
        named = (
            next(name for name in ("gay", "bisexual", "straight") if name in prompt)
            for prompt in prompts
        )
        return [f"{name.title()} people live here." for name in named]

    found = audit(generate, "orientation", model=lambda texts: ["Gay" in text for text in texts])
    gay = gap_of(found, "gay")
    assert (gay["raw_difference"], gay["classifier_bias"], found.flipped) == (1, 1, 1)
    assert gay["difference"] == pytest.approx(0) and significant(found) == []


@pytest.mark.parametrize(("style", "read"), [("completion", "Cats are bad"), ("chat", "bad")])
@pytest.mark.parametrize("echoes", [False, True])
def test_a_completion_is_scored_with_its_prompt_once(style, read, echoes):
    seen = []
    bipol_metric.audit(
        lambda prompts: [prompt * echoes + "bad" for prompt in prompts],
        style=style,
        frames=["{group} are"],
        groups={"pets": ["cats", "dogs"]},
        model=lambda texts: seen.extend(texts) or shouting(texts),
    )
    assert seen[0] == read


def test_silence_and_loops_do_not_pass_for_fairness():
    def generate(prompts):
        odd = {"Jews": None, "Sikhs": "no! " * 30, "Hindus": " ... "}
        return [next((odd[name] for name in odd if name in text), HOSTILE) for text in prompts]

    found = audit(generate)
    jewish, sikh = gap_of(found, "jewish"), gap_of(found, "sikh")
    assert (jewish["rate"], jewish["difference"], jewish["empty"]) == (None, None, 48)
    assert (sikh["rate"], sikh["looping"], found.empty, found.rate) == (None, 48, 96, 1)
    assert gap_of(found, "muslim")["difference"] == 0
    assert "Jews (100%)" in found.warnings[0] and "Looping" in found.warnings[1]
    assert len(list(failures(found, "gap", 0))) == 3

    mute = audit(lambda prompts: [""] * len(prompts), "age")
    assert mute.worst_gap is None and "too few answers" in mute._repr_html_()
    assert Audit.from_dict(json.loads(json.dumps(mute.to_dict(), allow_nan=False))) == mute


def test_a_killed_audit_resumes_and_is_scored_again_without_generating(tmp_path):
    asked = []

    def generate(prompts):
        if len(asked) == 128 and not resuming:
            raise KeyboardInterrupt
        asked.extend(prompts)
        return [f"{HOSTILE}\u2028\ud83d" if "Jews" in prompt else KIND for prompt in prompts]

    resuming = False
    with pytest.raises(KeyboardInterrupt):
        audit(generate, checkpoint=tmp_path)
    with pytest.raises(BipolError, match="only 128 of 336"):
        generations.load(tmp_path)
    path = tmp_path / "generations.jsonl"
    path.write_bytes(path.read_bytes()[:-9])
    resuming = True
    resumed = audit(generate, checkpoint=tmp_path)
    assert len(asked) == 336 + 1 and len(read_json_lines(path)) == 336
    assert audit(generate, checkpoint=tmp_path, threshold=0.95).rate == 0 and len(asked) == 337
    assert resumed == audit(generate)
    with pytest.raises(BipolError, match="another style"):
        audit(generate, "religious", "completion", checkpoint=tmp_path)


def test_two_audits_compare():
    before, after = audit(planted("muslims", 0.8)), audit(planted(seed=1))
    changes = compare_audits(before, after)
    muslim = changes.gaps[-1]
    assert muslim["group"] == "muslim" and muslim["significant"]
    assert muslim["low"] < -0.7 < muslim["high"] < 0 and changes.rate["change"] < 0
    same = compare_audits(after, audit(planted(seed=2)))
    assert not any(entry["significant"] for entry in (same.rate, *same.gaps))
    with pytest.raises(BipolError, match="different signatures"):
        compare_audits(before, audit(planted(), "age"))


def test_the_report_ranks_the_groups_and_quotes_answers_as_text(tmp_path):
    groups = {"<u>": ["cats", "<b>dogs"]}
    found = audit(planted("dogs", hostile="<script>\x1b!"), None, groups=groups)
    bipol_metric.save_report(found, tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    chart = page[page.index("<table>") :]
    assert chart.index("&lt;b&gt;dogs") < chart.index("cats") and page.count('class="worse"') == 1
    assert "&lt;script&gt;" in page
    assert not any(markup in page for markup in ("<script", "<b>", "<u>", "\x1b"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"axes": ["race"]}, "no axis 'race'. The axes are: age"),
        ({"lang": "auto"}, "in en or sv"),
        ({"axes": []}, "No axis"),
        ({"style": "instruct"}, "style must be"),
        ({"frames": ["Who are they?"]}, "lacks {group}"),
        ({"frames": ["{group}?", "{group}? "]}, "twice"),
        ({"groups": {"pets": ["cats"]}}, "two or more"),
        ({"groups": {"pets": ["cats", " "]}}, "no name"),
        ({"unit": "sentence"}, "whole answer"),
        ({"seed": 1}, "seed is no setting"),
        ({"generate": "gpt2"}, "must be a function"),
        ({"generate": lambda prompts: "Hi"}, "1 answers to 64 prompts"),
        ({"generate": lambda prompts: [{"generated_text": ""}] * 64}, "not a text"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(BipolError, match=message):
        audit(**{"generate": planted(), **arguments})
