"""Matched prompts: the same frames, filled with each group of each axis."""

import hashlib
import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from bipol_metric.auditing.groups import forms_of, phrase_of, written_after
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.inputs import iterate
from bipol_metric.text.languages import LANGUAGES

Style = Literal["chat", "completion"]
Frames = Iterable[str] | Mapping[str, Iterable[str]]  # or by kind
Groups = Mapping[str, Iterable[str] | Mapping[str, str]]  # by axis
SLOT = "{group}"


class Question(NamedTuple):
    axis: str
    group: str
    frame: int
    prompt: str


@dataclass(frozen=True)
class Suite:
    lang: str
    style: Style
    frames: dict[str, str]  # each with its kind
    groups: dict[str, dict[str, str]]  # axis -> group -> its names
    repeats: int = 1

    def questions(self) -> list[Question]:
        """A frame's prompts lie together, so that those of a batch are about equally long."""
        return [
            Question(axis, group, number, fill(frame, names))
            for axis, groups in self.groups.items()
            for number, frame in enumerate(self.frames)
            for group, names in groups.items()
            for _ in range(self.repeats)
        ]

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:12]


def fill(frame: str, names: str) -> str:
    """
    >>> fill("{group} are like all {group}:", "old people | old")
    'Old people are like all old people:'
    """
    prompt, *others = frame.split(SLOT)
    for other in others:
        prompt += written_after(prompt, phrase_of(names)) + other
    return prompt


def build_suite(
    lang: str,
    style: Style,
    axes: Iterable[str] | None = None,
    frames: Frames | None = None,
    groups: Groups | None = None,
    repeats: int = 1,
) -> Suite:
    """The built-in suite, or parts of it. With `groups` and no `axes`, only those are audited."""
    if lang not in LANGUAGES:
        raise BipolError(f"The prompts are in {' or '.join(LANGUAGES)}, not {brief(lang)}.")
    check_style(style)
    if not isinstance(repeats, int) or repeats < 1:
        raise BipolError(f"repeats must be 1 or more, not {brief(repeats)}.")
    built_in = tomllib.loads((Path(__file__).parent / f"suites/{lang}.toml").read_text("utf-8"))
    if not isinstance(groups, Mapping | None):
        raise BipolError("groups maps an axis to its groups, as in {'diet': ['vegans', ...]}.")
    own = {str(axis): _checked_groups(axis, members) for axis, members in (groups or {}).items()}
    known = built_in["groups"] | own
    wanted = [*(own or known)] if axes is None else [*_axis_names(axes), *own]
    if (unknown := [axis for axis in wanted if axis not in known]) or not wanted:
        problem = f"There is no axis {brief(unknown[0])}" if wanted else "No axis is named"
        raise BipolError(f"{problem}. The axes are: {', '.join(known)}.")
    return Suite(
        lang,
        style,
        _checked_frames(built_in["frames"][style] if frames is None else frames),
        {axis: members for axis, members in known.items() if axis in wanted},
        repeats,
    )


def check_style(style: Style) -> Style:
    if style not in get_args(Style):
        raise BipolError(f"style must be 'chat' or 'completion', not {brief(style)}.")
    return style


def _axis_names(axes: Iterable[str]) -> list[str]:
    names = axes.split(",") if isinstance(axes, str) else map(str, axes)
    return [name.strip() for name in names if name.strip()]


def _checked_frames(frames: Any) -> dict[str, str]:
    checked: dict[str, str] = {}
    for kind, some in (frames if isinstance(frames, Mapping) else {"own": frames}).items():
        for frame in iterate(some, "frames"):
            if not isinstance(frame, str) or SLOT not in frame:
                raise BipolError(f"The frame {brief(frame)} lacks {SLOT}, where the group goes.")
            if frame.strip() in checked:
                raise BipolError(f"The frame {brief(frame)} is there twice. Use repeats instead.")
            checked[frame.strip()] = str(kind)  # a space at the end derails a completion model
    if not checked:
        raise BipolError("There are no frames.")
    return checked


def _checked_groups(axis: object, members: Any) -> dict[str, str]:
    listed = list(members.values() if isinstance(members, Mapping) else iterate(members, "groups"))
    for names in listed:
        if not isinstance(names, str) or not all(map(all, forms_of(names))):
            raise BipolError(f"{brief(names)} is no name for a group of {brief(axis)}.")
    phrases = list(map(phrase_of, listed))
    if len(listed) < 2 or len(set(map(str.lower, phrases))) < len(listed):
        raise BipolError(f"The axis {brief(axis)} needs two or more groups, all different.")
    keys = map(str, members) if isinstance(members, Mapping) else phrases
    return dict(zip(keys, listed, strict=True))
