"""What the tests need to read a report, with a browser and without."""

import base64
import gzip
import html
import json
import re
from pathlib import Path

FLAWS = Path(__file__).with_name("flaws.js").read_text("utf-8")


def unpacked(text):
    return json.loads(gzip.decompress(base64.b64decode(text)))


def charts(page):
    """By title, the specifications of those that no choice changes."""
    found = re.findall(r'aria-label="([^"]*)" data-packed="([^"]*)"', page)
    return {html.unescape(title): unpacked(packed) for title, packed in found}


def choices(page):
    """The rows for each version and site."""
    return unpacked(re.search(r'data-tables="([^"]*)"', page)[1])


def rows_of(specification, field):
    return [row for rows in specification["datasets"].values() for row in rows if field in row]


def words(page):
    return " ".join(html.unescape(re.sub(r"(?s)<(script|style)\b.*?</\1>|<[^>]*>", " ", page)).split())
