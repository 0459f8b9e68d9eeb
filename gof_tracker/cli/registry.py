"""Turns a function and its option groups into a Typer command."""

import inspect
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from gof_tracker.cli.options import DATABASE, OUTPUT, OptionGroup
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import several
from gof_tracker.output.destination import Destination
from gof_tracker.storage.database import has_committed
from gof_tracker.tracker import Tracker

Function = Callable[..., None]
_PANELS = ("Learn", "Record", "Ask", "Draw", "Keep")
_SUPPLIED = {"tracker": DATABASE, "out": OUTPUT}  # parameters that are made from options


@dataclass(frozen=True)
class Command:
    function: Function
    groups: tuple[OptionGroup, ...]
    example: str
    panel: str

    def callback(self) -> Function:
        own = inspect.signature(self.function).parameters
        groups = [*self.groups, *(group for name, group in _SUPPLIED.items() if name in own)]
        shared = {name: annotation for group in groups for name, annotation in group.items()}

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
            for name, annotation in shared.items()
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run


COMMANDS: dict[str, Command] = {}


def command(panel: str, example: str, *groups: OptionGroup) -> Callable[[Function], Function]:
    """A parameter `tracker` brings the database options with it, and `out` the output options."""

    def register(function: Function) -> Function:
        COMMANDS[function.__name__.replace("_", "-")] = Command(function, groups, example, panel)
        return function

    return register


class _OneValueEach(TyperCommand):
    """The parser would keep the last of two values, and drop the first in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and _takes_one_value(option):
                name = " or ".join([option.opts[0], *option.secondary_opts])
                raise GofError(f"{name} is given {times} times, and takes one value. Give it once.")
        return super().parse_args(ctx, args)


def _takes_one_value(option: TyperOption) -> bool:
    is_plain_flag = option.is_flag and not option.secondary_opts
    return not option.multiple and not is_plain_flag


def _print_release(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gof-tracker {version('gof-tracker')}", flush=True)
        raise typer.Exit


_RELEASE = typer.Option("--version", help="Show the release and exit.", callback=_print_release, is_eager=True)


def in_order() -> list[str]:
    return sorted(COMMANDS, key=lambda name: _PANELS.index(COMMANDS[name].panel))


def application(only: str | None = None) -> typer.Typer:
    """With `only`, the other commands are not built, which takes longer than most queries."""
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="rich"
    )

    @app.callback(epilog="New here? Run `gof demo`. `gof COMMAND --help` has an example.")
    def gof(version: Annotated[bool, _RELEASE] = False) -> None:
        """Which model has the lowest RMSE, now and over time, and can you trust that?"""

    for name in [only] if only in COMMANDS else in_order():
        entry = COMMANDS[name]
        summary, example = entry.function.__doc__, f"Example: {entry.example}"
        register = app.command(name, cls=_OneValueEach, help=summary, epilog=example, rich_help_panel=entry.panel)
        register(entry.callback())
    return app
