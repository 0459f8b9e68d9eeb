"""An MLflow store, opened only to be read: a tracking server, a SQLite file or an `mlruns` folder."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from gof_tracker.common.errors import GofError, unknown
from gof_tracker.ingest.mlflow.tags import without_credentials

# Each holds unless the user has set it.
_SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # else a wrong port takes four minutes to fail
}
_KINDS = "Give a tracking server's http:// or https:// address, a SQLite store, or an mlruns folder."


class MlflowStore:
    def __init__(self, client: Any, name: str) -> None:
        self._client, self.name = client, name

    def runs(self, experiment: str) -> list[Any]:
        """Those that are not deleted, oldest first."""
        with _explaining_errors(self.name):
            found = self._client.get_experiment_by_name(experiment)
            if found is None or found.lifecycle_stage != "active":
                raise unknown("experiment", experiment, [each.name for each in self._client.search_experiments()])
            runs = list(page := self._client.search_runs([found.experiment_id]))
            while page.token:
                runs += (page := self._client.search_runs([found.experiment_id], page_token=page.token))
        return sorted(runs, key=lambda run: (run.info.start_time or 0, run.info.run_id))

    def artifacts_beside(self, run: Any, artifact: PurePosixPath) -> list[str]:
        """The paths in the folder where this artifact would be."""
        with _explaining_errors(self.name):
            folder = "/".join(artifact.parts[:-1]) or None
            return [each.path for each in self._client.list_artifacts(run.info.run_id, folder)]

    @contextmanager
    def downloaded(self, run: Any, artifact: PurePosixPath) -> Iterator[Path]:
        with TemporaryDirectory() as folder:
            with _explaining_errors(self.name):
                path = self._client.download_artifacts(run.info.run_id, str(artifact), folder)
            yield Path(path)


@contextmanager
def opened_store(uri: str) -> Iterator[MlflowStore]:
    _require_readable_login(uri)
    name = without_credentials(uri)
    with _quiet_settings(), ExitStack() as stack:
        try:
            from mlflow import MlflowClient
        except ImportError:
            raise GofError(
                'import-mlflow needs MLflow. In the project\'s folder, run: pip install ".[mlflow]"'
            ) from None
        logger = logging.getLogger("mlflow")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)  # its lines may hold addresses with their logins
        with _explaining_errors(name):
            client = MlflowClient(stack.enter_context(_safe_to_open(uri, name)))
        yield MlflowStore(client, name)


def _require_readable_login(uri: str) -> None:
    """Else a part of it would be taken for a host or a path, and be shown in a message."""
    if re.match(r"https?://.*[/?#\s].*@|[^/\\]+:[^/\\]+@", uri):
        raise GofError(
            "The login in the URI cannot be read. Write it as https://user:password@host with special characters"
            " percent-encoded, or set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD."
        )


@contextmanager
def _safe_to_open(uri: str, name: str) -> Iterator[str]:
    """MLflow creates a store that is not there, and migrates an older database in place. So it gets a copy."""
    if re.match(r"https?://|databricks($|://)", uri):
        yield uri
    elif (path := _local_path(uri, name)).is_dir():
        if not any(path.glob("*/meta.yaml")):
            raise GofError(f"The folder {name} holds no MLflow experiments. {_KINDS}")
        yield path.as_uri()
    else:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            copy = Path(folder, "mlflow.db")
            _copy_sqlite_store(path, copy, name)
            yield f"sqlite:///{copy}"


def _local_path(uri: str, name: str) -> Path:
    if uri.startswith("sqlite:///"):
        text = uri.removeprefix("sqlite:///").partition("?")[0]
    elif uri.startswith("file:"):
        text = url2pathname(urlsplit(uri).path)
    elif "://" in uri:
        raise GofError(f"{name} cannot be read safely, as MLflow may change a database that it opens. {_KINDS}")
    else:
        text = uri
    if not text or not (path := Path(text).expanduser().absolute()).exists():
        raise GofError(f"There is no MLflow store at {name!r}. {_KINDS}")
    return path


def _copy_sqlite_store(path: Path, copy: Path, name: str) -> None:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as source:
        if not source.execute("PRAGMA table_info(experiments)").fetchall():
            raise GofError(f"{name} holds no MLflow experiments. {_KINDS}")
        with closing(sqlite3.connect(copy)) as target:
            source.backup(target)


@contextmanager
def _quiet_settings() -> Iterator[None]:
    unset = {name: value for name, value in _SETTINGS.items() if name not in os.environ}
    os.environ.update(unset)
    try:
        yield
    finally:
        for name in unset:
            os.environ.pop(name, None)


@contextmanager
def _explaining_errors(name: str) -> Iterator[None]:
    """MLflow passes on the errors of every library that it stores with."""
    try:
        yield
    except GofError:
        raise
    except Exception as error:
        said = without_credentials(" ".join(str(error).split()))[:400].rstrip(".")
        raise GofError(f"Cannot read MLflow at {name}: {said}. Check the address, and your access to it.") from None
