"""What the tests of the pictures share: ways to read a report, and some forecasts."""

import base64
import gzip
import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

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


def forecasts():
    """Two models at two sites and three leads, with 50% and 90% intervals."""
    random, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=40)
    frame = pd.MultiIndex.from_product([["A", "B"], days, [1, 2, 3]], names=["site", "time", "lead"]).to_frame(False)
    frame["observed"] = np.repeat(random.uniform(50, 60, 80), 3)
    frame["w"] = np.repeat(random.integers(1, 5, 80), 3)
    for model, error, width in (("narrow", 1, 0.5), ("wide", 1.5, 3)):
        frame[model] = frame["observed"] + random.normal(0, error * frame["lead"])
        for level, z in ((50, 0.674), (90, 1.645)):
            frame[f"{model}-lo-{level}"] = frame[model] - z * width * frame["lead"]
            frame[f"{model}-hi-{level}"] = frame[model] + z * width * frame["lead"]
    return frame
