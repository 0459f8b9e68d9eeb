"""Turns a function and its option groups into a Typer command."""

import inspect
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from gof_tracker.cli import help
from gof_tracker.cli.options import DATABASE, OUTPUT, OptionGroup
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import several
from gof_tracker.output.destination import Destination
from gof_tracker.storage.database import has_committed
from gof_tracker.tracker import Tracker

Function = Callable[..., None]
_SECTIONS = ("Learn", "Record", "Ask", "Draw", "Keep")
_SUPPLIED = {"out": OUTPUT, "tracker": DATABASE}  # parameters that are made from options


@dataclass(frozen=True)
class Command:
    function: Function
    section: str
    groups: tuple[OptionGroup, ...]
    everyday: list[str]
    summary: str
    examples: list[str]

    def shared_options(self) -> OptionGroup:
        own = inspect.signature(self.function).parameters
        groups = [*self.groups, *(group for name, group in _SUPPLIED.items() if name in own)]
        return {name: annotation for group in groups for name, annotation in group.items()}

    def callback(self) -> Function:
        """Typer reads a command's options from a signature, so this one has the shared options too."""
        own = inspect.signature(self.function).parameters

        def run(**typed: Any) -> None:
            given = {name: value for name, value in typed.items() if value is not None and value != []}
            has_committed.set(False)
            with ExitStack() as stack:
                if "out" in own:
                    inputs = several(given.get("files", given.get("file")))
                    format, path = given.pop("format", None), given.pop("output", None)
                    given["out"] = Destination(format, path, inputs, has_committed.get)
                if "tracker" in own:
                    tracker = Tracker(given.pop("db", None), scheduler=given.pop("scheduler", None))
                    given["tracker"] = stack.enter_context(tracker)
                self.function(**given)

        parameters = [each for name, each in own.items() if name not in _SUPPLIED and each.kind != each.VAR_KEYWORD]
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in (self.shared_options() | {"help_all": _HelpAll}).items()
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run


COMMANDS: dict[str, Command] = {}


def command(section: str, *groups: OptionGroup, everyday: str = "") -> Callable[[Function], Function]:
    """The function's docstring is its help: a summary, a blank line, and examples, the simplest first.

    A parameter `tracker` brings the database options with it, and `out` the output options. A command with many
    options names the `everyday` ones, which --help explains.
    """

    def register(function: Function) -> Function:
        summary, _, examples = (inspect.getdoc(function) or "").partition("\n\n")
        name = function.__name__.replace("_", "-")
        COMMANDS[name] = Command(function, section, groups, everyday.split(), summary, examples.splitlines())
        return function

    return register


class _Gof(TyperGroup):
    def format_help(self, ctx: Any, formatter: help.Formatter) -> None:
        help.write_overview(formatter, self.help or "", self.commands.values())


class _Subcommand(TyperCommand):
    def format_help(self, ctx: Any, formatter: help.Formatter) -> None:
        entry = COMMANDS[ctx.info_name]
        help.write_command(formatter, self, entry.examples, [] if ctx.meta.get("help_all") else entry.everyday)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of two values, the parser would keep the last, and drop the first in silence."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and _takes_one_value(option):
                name = " or ".join([option.opts[0], *option.secondary_opts])
                raise GofError(f"{name} is given {times} times, and takes one value. Give it once.")
        return super().parse_args(ctx, args)


def _takes_one_value(option: TyperOption) -> bool:
    is_plain_flag = option.is_flag and not option.secondary_opts
    return not option.multiple and not is_plain_flag


def _print_all_help(ctx: typer.Context, asked: bool) -> None:
    if asked:
        ctx.meta["help_all"] = True
        typer.echo(ctx.get_help())
        raise typer.Exit


def _print_release(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"gof-tracker {version('gof-tracker')}")
        raise typer.Exit


_HelpAll = Annotated[bool | None, typer.Option("--help-all", callback=_print_all_help, is_eager=True, hidden=True)]
_Release = Annotated[bool, typer.Option("--version", callback=_print_release, is_eager=True)]


def application(only: str | None = None) -> typer.Typer:
    """With `only`, the other commands are not built, which takes longer than most queries."""
    app = typer.Typer(cls=_Gof, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def gof(version: _Release = False) -> None:
        """Which model has the lowest RMSE, now and over time, and can you trust that?"""

    in_order = sorted(COMMANDS, key=lambda name: _SECTIONS.index(COMMANDS[name].section))
    for name in [only] if only in COMMANDS else in_order:
        entry = COMMANDS[name]
        register = app.command(name, cls=_Subcommand, help=entry.summary, rich_help_panel=entry.section)
        register(entry.callback())
    return app
