"""The features that take many small programs: folders of them, a list, and a log of passes."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from driver import commands, native, shapes
from driver.context import Context
from driver.goal import LINEAR_GROWTH, AtMost, Goal
from driver.tvm_build import module
from driver.tvm_cases import best

_FILES = 20_000


@cache
def _folder(context: Context, count: int, edit: int) -> Path:
    """`edit` changes one file in a hundred."""
    for k in range(count):
        lines = partial(shapes.many_nests, 1 + k % 5, "", k + (edit if k % 100 == 0 else 0))
        file = context.input_file(shapes, f"folder-{count}-{edit}/{k % 50}/{k}.ir", lines)
    return file.parents[1]


def _log(context: Context, count: int) -> Path:
    """Each function is dumped after ten passes, of which every other one changes it."""

    def lines() -> Iterator[str]:
        for k in range(count):
            head, *body = shapes.many_nests(1 + k // 10 % 5, "", k // 2)
            prefix = f"I1119 10:56:46.273334 69953 optimize.cc:66] After Optimize Pass{k % 10}:"
            yield prefix + head.replace("function f", f"function f{k // 10}")
            yield from body

    return context.input_file(shapes, f"passes-{count}.log", lines)


def _from_shell(context: Context, command: str, count: int) -> float:
    if command == "passes":
        return commands.seconds(context, 0, command, _log(context, count))
    old = _folder(context, count, 0)
    if command == "diff":
        return commands.seconds(context, 1, command, old, _folder(context, count, 1))
    return commands.seconds(context, 0, command, old, "--names", "alpha")


def _from_cpp(context: Context, feature: str, count: int) -> float:
    if feature == "passes":
        return native.wall_seconds(context, "ours", "SurveyLog", log=_log(context, count))
    before, after = (_folder(context, count, edit) for edit in (0, 1))
    return native.wall_seconds(context, "ours", "SurveyFolders", before=before, after=after)


def _from_python(context: Context, _: str, count: int) -> float:
    ir = module("cinn_ir")
    texts = ("\n".join(shapes.many_nests(1 + k % 5, "", k // 10)) for k in range(count))
    programs = [ir.parse(text) for text in texts]
    return best(
        context,
        lambda: ir.deduplicate(programs, names="alpha", threads=1),
        lambda groups: len(groups.first_of) == count // 2,
    )


def goals(context: Context) -> Iterator[Goal]:
    interfaces = (
        ("command line", _from_shell, ("diff", "hash", "dedup", "passes")),
        ("C++", _from_cpp, ("diff", "passes")),
        ("Python", _from_python, ("dedup",)),
    )
    for interface, measure, features in interfaces:
        for feature in features:
            ours, tenth = (partial(measure, context, feature, n) for n in (_FILES, _FILES // 10))
            name = f"{_FILES:,} small programs, {feature}, {interface}"
            yield Goal(name, ours, "a tenth", tenth, AtMost(LINEAR_GROWTH))
