"""The tags that lead from a version to its MLflow run."""

import os
import re
import sys
from typing import Any

RUN_ID = "mlflow.run_id"
ARTIFACT_URI = "mlflow.artifact_uri"

# Before the @, Azure's and Databricks' addresses have a container or a profile, and all others a login.
_LOGIN = re.compile(r"\b(?!(?:wasbs?|abfss?|dbfs)://)([a-z][\w+.-]*://)(?:[^\s/:]*:\S*|[^\s/]*)@", re.IGNORECASE)
_QUERY = re.compile(r"(://[^\s?]*)\?\S*")


def without_credentials(text: str) -> str:
    """A token may stand in an address as the user's name, or as a signature in the query."""
    return _QUERY.sub(r"\1", _LOGIN.sub(r"\1", text))


def tags_of_run(run: Any) -> dict[str, str]:
    return {RUN_ID: run.info.run_id, ARTIFACT_URI: without_credentials(run.info.artifact_uri or "")}


def tags_of_active_run() -> dict[str, str]:
    """MLflow takes seconds to import, and no run can be active in a program that has not done so."""
    fluent = sys.modules.get("mlflow.tracking.fluent")
    if fluent and (run := fluent.active_run()):
        return tags_of_run(run)
    run_id = os.environ.get("MLFLOW_RUN_ID")  # `mlflow run` gives its commands only this
    return {RUN_ID: run_id, ARTIFACT_URI: ""} if run_id else {}
