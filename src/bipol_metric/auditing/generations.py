"""Get an answer to each question, and save each as it comes."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from bipol_metric.auditing.generator import Answers, Generator
from bipol_metric.auditing.suite import Question, Suite
from bipol_metric.system import resuming
from bipol_metric.system.errors import BipolError, first_line

FILE, _JOB_FOLDER = "generations.jsonl", "audit"


class Generations(NamedTuple):
    suite: Suite
    generator: dict[str, Any]
    answers: list[str]  # one for each of the suite's questions


def collect(suite: Suite, generator: Generator, folder: Path | None = None) -> Generations:
    questions, described = suite.questions(), generator.describe()
    answers: Answers = {}
    with ExitStack() as stack:
        if folder is not None:
            job = {**asdict(suite), "suite": suite.digest, "generator": described}
            file = stack.enter_context(_resumed(folder, job))
            answers = _saved_answers(folder, questions)
        if len(answers) < len(questions):
            prompts = [question.prompt for question in questions]
            with progress("Generating", len(questions), len(answers)) as bar:
                for new in generator.answers(prompts, suite.style, frozenset(answers)):
                    if folder is not None:
                        file.writelines(_line(at, questions[at], new[at]) for at in new)
                        file.flush()
                    answers |= new
                    bar.update(len(new))
    return Generations(suite, described, [answers[at] for at in range(len(questions))])


def progress(doing: str, total: int, done: int = 0) -> Any:
    from tqdm import tqdm

    return tqdm(desc=doing, total=total, initial=done, unit=" answers", disable=None, leave=False)


def load(folder: Path) -> Generations:
    """What a finished audit saved."""
    import msgspec

    try:
        job = json.loads((folder / _JOB_FOLDER / "job.json").read_bytes())
        if job["format_version"] != resuming.FORMAT_VERSION:
            raise BipolError(f"its format {job['format_version']} needs a newer bipol")
        suite, generator = msgspec.convert(job, Suite), dict(job["generator"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise BipolError(f"{folder} holds no audit's generations: {first_line(error)}") from None
    questions = suite.questions()
    answers = _saved_answers(folder, questions)
    if len(answers) < len(questions):
        raise BipolError(
            f"{folder} holds only {len(answers):,} of {len(questions):,} answers. "
            "Run the audit again with this folder as its checkpoint, to get the rest."
        )
    return Generations(suite, generator, [answers[at] for at in range(len(questions))])


@contextmanager
def _resumed(folder: Path, job: dict[str, Any]) -> Iterator[TextIO]:
    path = folder / FILE
    if path.exists() and not (folder / _JOB_FOLDER).is_dir():
        raise BipolError(f"{path} is not from an audit. Use a new folder.")
    with resuming.claim(folder / _JOB_FOLDER, job), path.open("a", encoding="ascii") as file:
        file.truncate(path.read_bytes().rfind(b"\n") + 1)  # a kill may have cut the last line
        yield file


def _line(index: int, question: Question, answer: str) -> str:
    return json.dumps({"id": index, **question._asdict(), "answer": answer}) + "\n"


def _saved_answers(folder: Path, questions: list[Question]) -> Answers:
    answers: Answers = {}
    for number, line in enumerate((folder / FILE).read_bytes().split(b"\n")[:-1], 1):
        try:
            row = json.loads(line)
            if row["prompt"] != questions[row["id"]].prompt or not isinstance(row["answer"], str):
                raise ValueError
        except (ValueError, LookupError, TypeError):
            raise BipolError(
                f"{folder / FILE}, line {number}, is damaged. Remove it to generate it again."
            ) from None
        answers[row["id"] % len(questions)] = row["answer"]
    return answers
