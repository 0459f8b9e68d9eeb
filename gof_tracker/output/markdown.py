"""A page as Markdown, in which a user's text stays text."""

import re
from collections.abc import Iterator
from itertools import chain

from gof_tracker.common.words import printable
from gof_tracker.output.page import Heading, Page

_MARKUP = re.compile(r"[\\`*\[\]|~$&#]|<(?![= ])|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^\d*(?=[.)] )|^(?=[-+>])")  # of a list or a quotation
# A forge makes a mention, a link or an emoji of such a word whatever is escaped, unless it is set as code.
_LIVE = re.compile(r"@|[#!]\d|://|www\.|\bgh-\d|:[a-z+_-][\w+-]*:", re.IGNORECASE)
_WORD = re.compile(r"""([^\s`|\\,;()'"]*[^\s`|\\,;()'".])""")  # a backtick or a bar would end the code


def markdown_lines(page: Page) -> Iterator[str]:
    spell = _escaped
    for position, block in enumerate(page):
        if position:
            yield ""
        if isinstance(block, Heading):
            spell = _fit_for_a_comment
            yield f"### {spell(printable(block))}"
        elif isinstance(block, str):
            yield _BLOCK_START.sub(r"\g<0>\\", spell(printable(block)))
        else:
            table = block.as_text()
            rule = ["---:" if is_number else "---" for is_number in table.numeric]
            for row in chain([table.header, rule], table.rows()):
                yield f"| {' | '.join(map(spell, row))} |"


def _fit_for_a_comment(text: str) -> str:
    marked, plain = "", ""
    for position, part in enumerate(_WORD.split(text)):
        if position % 2 and _LIVE.search(part):
            marked, plain = f"{marked}{_escaped(plain)}`{part}`", ""
        else:
            plain += part
    return marked + _escaped(plain)


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda sign: "\\" + sign[0], text)
