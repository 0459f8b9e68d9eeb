"""Where a command's result goes, and in which format."""

import io
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.options import one_of
from gof_tracker.common.words import printable
from gof_tracker.output import data
from gof_tracker.output.excel import write_excel
from gof_tracker.output.files import kind_of, replacing
from gof_tracker.output.markdown import markdown_lines
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.terminal import terminal_lines
from gof_tracker.results.rows import Record, Rows

FORMATS = ("table", "json", "csv", "markdown")
_EXTENSIONS = {
    "txt": "table",
    "json": "json",
    "csv": "csv",
    "md": "markdown",
    "markdown": "markdown",
    "parquet": "parquet",
    "xlsx": "xlsx",
}


class Destination:
    """Checked when it is made, so that a bad one stops a command before it writes."""

    def __init__(
        self,
        format: str | None,
        path: Path | None,
        inputs: Sequence[str] = (),
        is_receipt: Callable[[], bool] = lambda: False,
    ) -> None:
        """`is_receipt` says whether the command has changed the database by then."""
        self.path = path
        self._is_receipt = is_receipt
        self.format = "table" if format is None else one_of(format, FORMATS, "--format")
        if path is not None:
            by_extension = _EXTENSIONS[kind_of(path, _EXTENSIONS)]
            if format is not None and self.format != by_extension:
                raise GofError(f"--format {format} does not fit -o {path}. Give only one of them.")
            if path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs):
                raise GofError(f"-o {path} would overwrite the input. Name another file.")
            self.format = by_extension
        self.width = shutil.get_terminal_size().columns if path is None else 100
        if self.format == "markdown":
            self.width = 200  # what a page holds side by side

    def one(self, record: Record, page: Page) -> None:
        """A result that is a single object in JSON."""
        if self.format == "json":
            with self._delivering(), self._text() as stream:
                data.write_object(record, stream)
        else:
            fields = record.to_dict()
            self.stream(list(fields), [list(fields.values())], page)

    def rows(self, rows: Rows[Any], page: Page | None = None) -> None:
        """Without a page, a person gets them as one table."""
        if self.format == "parquet" and self.path:
            with self._delivering(), replacing(self.path) as draft:
                data.write_parquet({name: rows.columns[name] for name in rows.names}, draft)
        elif self.format == "csv" and rows.is_arrow:
            from gof_tracker.output.csv_columns import write_csv_columns

            with self._delivering(), self._text() as stream:
                write_csv_columns(rows, stream)
        else:
            self.stream(rows.names, rows.tuples(), chain(page or [Grid(rows.names, rows.tuples())], rows.notes))
        self.tell(rows.notes)

    def tell(self, notes: Sequence[str]) -> None:
        """A page holds its notes, and data has no place for them."""
        if self.format not in ("table", "markdown"):
            for note in notes:
                logger.info(note)

    def stream(self, names: Sequence[str], rows: data.Tuples, page: Page) -> None:
        """Either the rows or the page is used, never both."""
        if self.format == "parquet":
            self.rows(Rows.from_tuples(dict, names, list(rows)))
        elif self.format == "xlsx" and self.path:
            with self._delivering(), replacing(self.path) as draft:
                write_excel(names, rows, draft)
        else:
            with self._delivering(), self._text() as stream:
                if self.format == "json":
                    data.write_json(names, rows, stream)
                elif self.format == "csv":
                    data.write_csv(names, rows, stream)
                else:
                    stream.writelines(f"{line}\n" for line in self._lines(page, isinstance(stream, _Screen)))

    def _lines(self, page: Page, is_screen: bool) -> Iterator[str]:
        return markdown_lines(page) if self.format == "markdown" else terminal_lines(page, self.width, is_screen)

    @contextmanager
    def _delivering(self) -> Iterator[None]:
        """An error would say that nothing was stored, so a lost receipt is only told."""
        try:
            yield
        except GofError as error:
            if not self._is_receipt():
                raise
            logger.warning(f"The write is stored, but its result is lost. {error}")

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        if self.path is None:
            try:
                yield _Screen() if sys.stdout.isatty() else sys.stdout
                sys.stdout.flush()
            except BrokenPipeError:
                pass  # the reader, such as `head`, has had enough; the command still has its own exit status
            except OSError as error:
                raise GofError(f"Cannot write to standard output: {error.strerror}. Check where it leads.") from None
        else:
            with replacing(self.path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
                yield stream


class _Screen(io.StringIO):
    """CSV keeps control characters as data, but a terminal must not obey them."""

    def write(self, text: str) -> int:
        return sys.stdout.write("\n".join(map(printable, text.split("\n"))))
