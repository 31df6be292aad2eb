"""A version's names, arguments and flags as plain data, read in the same way for old and new."""

import argparse
import ast
import inspect
from pathlib import Path
from unittest.mock import patch

_EMPTY = inspect.Parameter.empty


def names_by_module(package):
    """Those that a module defines without an underscore, and not those that it imports."""
    found = {}
    for path in sorted(Path(package).rglob("*.py")):
        module = ".".join(path.relative_to(package).with_suffix("").parts)
        names = []
        for node in ast.parse(path.read_text("utf-8")).body:
            names.append(getattr(node, "name", "_"))
            for target in [
                *getattr(node, "targets", ()),
                *filter(None, [vars(node).get("target")]),
            ]:
                names += [x.id for x in ast.walk(target) if isinstance(x, ast.Name)]
        if not module.startswith("_"):
            found[module.removesuffix(".__init__")] = [x for x in names if not x.startswith("_")]
    return found


def parameters(function):
    """As in "a b= * c=", where = marks a default."""
    words = []
    for name, each in inspect.signature(function).parameters.items():
        if each.kind is each.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind)
        words.append(stars or name + "=" * (each.default is not _EMPTY))
    return " ".join(words)


def takes_the_same_calls(function, released):
    """Every argument in its place and by its name, and nothing more required."""
    placed, _, named = (part.split() for part in released.replace("**", "").partition("*"))
    signature = inspect.signature(function)
    every = [word.rstrip("=") for word in placed + named]
    try:
        bound = signature.bind(*every[: len(placed)], **{x: x for x in every[len(placed) :]})
        signature.bind(**{word: word for word in placed + named if not word.endswith("=")})
    except TypeError:
        return False
    return all(name == value for name, value in bound.arguments.items() if isinstance(value, str))


def flags(main):
    """Command -> each flag or positional -> how many values it takes, its choices and default."""
    with patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        parse.side_effect = StopIteration
        try:
            main([])
        except StopIteration:
            return dict(_commands(parse.call_args.args[0]))


def _commands(parser):
    own = {}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _commands(command)
            continue
        for name in action.option_strings or [action.dest]:
            default = str(action.default).replace(str(Path.cwd()), ".")
            own[name] = [action.nargs, action.required, default, list(action.choices or ())]
    yield parser.prog, own
