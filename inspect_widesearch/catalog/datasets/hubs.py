"""Downloads a benchmark from ModelScope or Hugging Face, and keeps it for later runs."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from time import monotonic

from filelock import FileLock

from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.catalog.datasets.files import MissingFileError
from inspect_widesearch.catalog.datasets.layout import Layout
from inspect_widesearch.errors import InputError

ANSWER_SECONDS = 15


def _endpoint(variable: str) -> str | None:
    """Return the mirror that this environment variable names, or None.

    The hubs' clients read their variable only once, which may be before Inspect has loaded a .env file.
    """
    return os.environ.get(variable, "").rstrip("/") or None


def _from_modelscope(repository: str, layout: Layout, folder: Path) -> None:
    # These take seconds to import.
    from modelscope.hub.callback import ProgressCallback
    from modelscope.hub.snapshot_download import snapshot_download

    class Watch(ProgressCallback):  # type: ignore[misc]
        """Ends the download once the hub has stopped sending. The client makes one as each file starts.

        Left alone, it would retry each of the 200 files for half a minute.
        """

        last_heard: float | None = None

        def __init__(self, filename: str, file_size: int) -> None:
            Watch.last_heard = Watch.last_heard or monotonic()
            if monotonic() - Watch.last_heard > ANSWER_SECONDS:
                raise ConnectionError("the hub has stopped sending")

        def update(self, size: int) -> None:
            Watch.last_heard = monotonic()

    # No file pattern is given, because with one the client drops the files at the root.
    snapshot_download(
        repository,
        repo_type="dataset",
        endpoint=_endpoint("MODELSCOPE_ENDPOINT"),
        local_dir=str(folder),
        cache_dir=str(folder.parent),
        progress_callbacks=[Watch],
    )


def _from_huggingface(repository: str, layout: Layout, folder: Path) -> None:
    from huggingface_hub import HfApi

    hub = HfApi(endpoint=_endpoint("HF_ENDPOINT"))
    # Left to ask this itself, snapshot_download waits for ever on a silent hub, and answers a
    # refused connection with whatever part of the files is already in the folder.
    commit = hub.dataset_info(repository, timeout=ANSWER_SECONDS).sha
    hub.snapshot_download(
        repository,
        repo_type="dataset",
        revision=commit,
        local_dir=folder,
        cache_dir=folder.parent,
        allow_patterns=[*layout.task_files, *(f"{name}/*" for name in layout.gold_folders)],
    )


HUBS: dict[str, Callable[[str, Layout, Path], None]] = {
    "modelscope": _from_modelscope,
    "huggingface": _from_huggingface,
}


def download_folder(hub: str, benchmark: str) -> Path:
    """Return where a benchmark's files from this hub are kept. The folder exists only once it is whole."""
    return cache_dir() / "datasets" / hub / benchmark


def download(hub: str, benchmark: str, repositories: Mapping[str, str], layout: Layout) -> Path:
    """Return the folder with the benchmark's files. The hub is asked only if no earlier run got them all."""
    others = "".join(f"`-T data={name}`, or " for name in repositories if name != hub)
    instead = f"use {others}`-T data=FOLDER` with a local copy"
    if hub not in repositories:
        raise InputError(f"{benchmark} is not published on {hub}: {instead}.")
    folder = download_folder(hub, benchmark)
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_suffix(".lock")).acquire()
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder.parent} ({error.strerror}). Set WIDESEARCH_CACHE_DIR to another folder."
        ) from error
    with lock:
        if not folder.is_dir():
            # Files gather under another name, so the folder exists only when it is whole. The
            # next attempt keeps those that arrived.
            partial = folder.with_suffix(".partial")
            failed = f"Could not get {repositories[hub]} from {hub}. Run again"
            try:
                HUBS[hub](repositories[hub], layout, partial)
            except Exception as error:  # The clients' errors share no narrower class.
                cause = str(error)[:500] or type(error).__name__
                raise InputError(f"{failed} to continue, or {instead}.\nCause: {cause}") from error
            lacking = lacking_tasks(partial, layout) or _lacking_gold(partial, layout)
            if lacking:
                # Hugging Face's client keeps its listing in there, and would trust a short one for ever.
                shutil.rmtree(partial, ignore_errors=True)
                raise InputError(f"{failed}, or {instead}.\nCause: {lacking}")
            partial.rename(folder)
    return folder


def lacking_tasks(folder: Path, layout: Layout) -> str | None:
    """Return a message that names a task file which the download lacks, or None if it has them all.

    Neither hub's client notices when the hub sends an empty or incomplete list of files.
    """
    absent = [name for name in layout.task_files if not (folder / name).exists()]
    return f"The download lacks {absent[0]}." if absent else None


def _lacking_gold(folder: Path, layout: Layout) -> str | None:
    return next((str(fault) for fault in layout.read(folder) if isinstance(fault, MissingFileError)), None)
