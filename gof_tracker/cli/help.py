"""What --help prints. It starts with examples, explains the everyday options, and names the others."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption

Formatter = Any  # Typer keeps the class private

_FIRST_STEPS = ("gof demo", "gof record houses results.csv --wide", "gof best houses")
_WIDEST_TERM = 22  # a longer one has a line to itself


def _arguments_of(command: TyperCommand) -> list[TyperArgument]:
    return [each for each in command.params if isinstance(each, TyperArgument)]


def options_of(command: TyperCommand) -> list[TyperOption]:
    return [each for each in command.params if isinstance(each, TyperOption) and not each.hidden]


def usage(command: TyperCommand) -> str:
    words = ["gof", str(command.name)]
    for argument in _arguments_of(command):
        word = f"{argument.metavar}{'...' if argument.nargs == -1 else ''}"
        words.append(word if argument.required else f"[{word}]")
    return " ".join(words)


def spelled(option: TyperOption) -> str:
    flags = ", ".join(option.opts + option.secondary_opts)
    return f"{flags} {option.metavar}" if option.metavar else flags


def write_overview(formatter: Formatter, about: str, commands: Collection[Any]) -> None:
    formatter.write_text(about)
    _write_examples(formatter, _FIRST_STEPS)
    width = max(len(each.name) for each in commands)
    for title, some in _by_section(commands).items():
        with formatter.section(title):
            formatter.write_dl([(each.name.ljust(width), _first_sentence(each.help)) for each in some])
    formatter.write("\nUsage: gof COMMAND [OPTIONS], gof COMMAND --help, or gof --version\n")


def write_command(
    formatter: Formatter, command: TyperCommand, examples: Sequence[str], everyday: Sequence[str] = ()
) -> None:
    """Without the flags of its `everyday` options, it explains all."""
    formatter.write_text(command.help or "")
    _write_examples(formatter, examples)
    formatter.write(f"\nUsage: {usage(command)} [OPTIONS]\n")
    if arguments := _arguments_of(command):
        with formatter.indentation():
            formatter.write_dl([(each.metavar, each.help) for each in arguments])
    options = {each.opts[0]: each for each in options_of(command)}
    if everyday:
        _explain(formatter, "Options", [options.pop(flag) for flag in everyday])
        _name(formatter, f"More options, which `gof {command.name} --help-all` explains", options.values())
    else:
        for title, some in _by_section(options.values()).items():
            _explain(formatter, title, some)


def _write_examples(formatter: Formatter, examples: Sequence[str]) -> None:
    with formatter.section("Examples" if len(examples) > 1 else "Example"):
        for example in examples:
            formatter.write(f"  {example}\n")  # unbroken, so that it can be copied


def _explain(formatter: Formatter, title: str, options: Iterable[TyperOption]) -> None:
    with formatter.section(title):
        formatter.write_dl([(spelled(each), each.help) for each in options], col_max=_WIDEST_TERM)


def _name(formatter: Formatter, title: str, options: Iterable[TyperOption]) -> None:
    sections = _by_section(options, usual="General")
    indent = " " * (max(map(len, sections)) + 4)
    with formatter.section(title):
        for section, some in sections.items():
            flags = " ".join(flag for each in some for flag in (each.opts[0], *each.secondary_opts))
            line = f"  {section}".ljust(len(indent)) + flags
            # The formatter's own wrapping would break a flag at its hyphens.
            formatter.write(textwrap.fill(line, formatter.width, subsequent_indent=indent, break_on_hyphens=False))
            formatter.write("\n")


def _by_section(items: Iterable[Any], usual: str = "Options") -> dict[str, list[Any]]:
    sections = defaultdict(list)
    for item in items:
        sections[item.rich_help_panel or usual].append(item)
    return sections


def _first_sentence(text: str) -> str:
    return text.partition(". ")[0].rstrip(".") + "."
