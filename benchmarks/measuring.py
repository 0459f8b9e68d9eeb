"""Timing and printing, shared by the benchmarks."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

GOF = str(Path(sys.executable).with_name("gof"))


def once(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def side_by_side(*jobs, repeats=5):
    """Each job's median time. They take turns, after one turn to warm up, and get the turn's number."""
    turns = [[once(lambda job=job, turn=turn: job(turn)) for job in jobs] for turn in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*turns[1:], strict=True)]


def process(*command, allowed=(0,)):
    done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode not in allowed:
        raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")


def shown(seconds):
    return (
        f"{seconds:.2f} s"
        if seconds >= 1
        else f"{seconds * 1000:.0f} ms"
        if seconds >= 0.01
        else f"{seconds * 1000:.1f} ms"
    )


def ratio_row(job, peer, ours, theirs, goal=None):
    ratio = theirs / ours
    verdict = "" if goal is None else f"{goal:g}x, {'met' if ratio >= goal else 'not met'}"
    return [job, peer, shown(theirs), shown(ours), f"{ratio:.1f}x" if ratio >= 2 else f"{ratio:.2f}x", verdict]


RATIO_HEADER = ["job", "peer", "peer's time", "gof", "ratio", "goal"]


def table(header, rows):
    """Markdown, a row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def machine():
    return f"{os.cpu_count()} cores, Python {sys.version.split()[0]}"
