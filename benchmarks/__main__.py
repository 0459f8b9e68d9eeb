import argparse
import importlib
import os
import subprocess
import tempfile
from contextlib import chdir

from benchmarks.measuring import machine

SUITES = [
    "mlflow_jobs",
    "other_peers",
    "forecast_peers",
    "growth",
    "everyday",
    "width",
    "recipes",
    "cluster",
    "accuracy",
]

parser = argparse.ArgumentParser(description="Print Markdown tables. Run nothing else meanwhile.")
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; all by default")
os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_LOGGING_LEVEL": "ERROR"}
os.environ.pop("GOF_DB", None)

print(machine())
for name in parser.parse_args().suites or SUITES:
    suite = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{suite.__doc__}\n")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # Both gof and MLflow note the commit of the folder that they run in.
        subprocess.run(["git", "init", "-q"], check=True)
        author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
        subprocess.run(["git", *author, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
        suite.run()
