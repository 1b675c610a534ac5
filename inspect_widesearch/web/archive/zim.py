"""Opens and checks one ZIM file, and reads its metadata, its entries and its index."""

import importlib.util
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from inspect_widesearch.errors import InputError

if TYPE_CHECKING:
    from libzim.reader import Entry, Item

VERIFIED_BYTES = 500_000_000
"""A larger file's checksum is not verified, since that reads all of it."""

CACHED_BYTES = 8 * 2**20
"""The process caches this much of unpacked pages. libzim's default takes more memory and saves no time."""

_MAGIC = b"ZIM\x04"


def open_zim(file: str | Path) -> "Zim":
    """Return the archive, which all of this process's trials share for as long as the file is unchanged."""
    if not all(map(importlib.util.find_spec, ("libzim", "opencc"))):
        raise InputError("An archive needs libzim and OpenCC: pip install 'inspect-widesearch[zim]'.")
    path = Path(file).expanduser().absolute()
    try:
        with path.open("rb") as stream:
            start = stream.read(len(_MAGIC))
    except OSError as error:
        raise InputError(
            f"Cannot read the archive {path}: {error.strerror}. `web` takes .zim files."
        ) from None
    if start != _MAGIC:
        raise InputError(f"{path} is not a ZIM archive. Kiwix publishes them, and zimit makes one of a site.")
    return _open(path, path.stat().st_size, path.stat().st_mtime_ns)


@lru_cache(maxsize=64)
def _open(path: Path, size: int, changed: int) -> "Zim":
    """Open and check the file. `changed` is when it was last written, and serves only the cache."""
    try:
        zim = Zim(path)
        if size <= VERIFIED_BYTES and zim.archive.has_checksum and not zim.archive.check():
            raise RuntimeError("its checksum is wrong")
        if not (zim.has_full_text or zim.archive.has_title_index):
            raise InputError(
                f"{path} has neither a full-text index nor an index of titles, so it cannot be searched. "
                "Download a later edition, or add an index with zimrecreate from zim-tools."
            )
        # A damaged index shows only when it is searched.
        zim.matches("a", 1)
    except RuntimeError as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Download it again.") from None
    return zim


class Zim:
    """An open ZIM file. Any method raises RuntimeError if libzim meets damage in the file."""

    def __init__(self, path: Path) -> None:
        from libzim.reader import Archive, set_cluster_cache_max_size

        set_cluster_cache_max_size(CACHED_BYTES)
        self.path = path
        self.archive = Archive(path)
        self.has_full_text = self.archive.has_fulltext_index
        self.name = self.metadata("Name") or self.metadata("Title") or "archive"
        # A copy under another name is the same archive. One made again from the same pages is not.
        self.identity = " ".join(filter(None, (self.name, self.metadata("Date"), f"({self.archive.uuid})")))
        self._index_lock = threading.Lock()

    def metadata(self, key: str) -> str:
        known = key in self.archive.metadata_keys
        return " ".join(self.archive.get_metadata(key).decode(errors="replace").split()) if known else ""

    def lacks_pictures(self) -> bool:
        return "_pictures:no" in self.metadata("Tags") or self.metadata("Flavour") in ("nopic", "mini")

    def entry(self, name: str) -> "Entry | None":
        """Return the entry with exactly this name, or None. libzim alone would give `O` for `I/O`."""
        for path in (name, f"A/{name}", f"I/{name}"):
            with suppress(KeyError):
                entry = self.archive.get_entry_by_path(path)
                if self.name_of(entry) == name:
                    return entry
        return None

    def titled(self, title: str) -> "Entry | None":
        return self.archive.get_entry_by_title(title) if self.archive.has_entry_by_title(title) else None

    def name_of(self, entry: "Entry | Item") -> str:
        """Return the entry's path, without the `A/` (article) or `I/` (other file) of the old ZIM format."""
        old = not self.archive.has_new_namespace_scheme
        path: str = entry.path
        return path[2:] if old and path.startswith(("A/", "I/")) else path

    def front_page(self) -> "Item | None":
        return self.archive.main_entry.get_item() if self.archive.has_main_entry else None

    def samples(self) -> list["Item"]:
        """Return a few HTML pages from all over the archive, the same ones each time."""
        count = self.archive.entry_count
        places = sorted({count * eighth // 8 for eighth in range(8)} if count else ())
        items = [self.front_page(), *(self.archive._get_entry_by_id(place).get_item() for place in places)]
        return [item for item in items if item and "html" in item.mimetype]

    def matches(self, words: str, most: int) -> tuple[int, list[str]]:
        """Return about how many pages hold all the words, and the paths of the best `most` of them.

        An archive without a full-text index is searched by title.
        """
        from libzim.search import Query, Searcher
        from libzim.suggestion import SuggestionSearcher

        with self._index_lock:
            if self.has_full_text:
                found = Searcher(self.archive).search(Query().set_query(words))
            else:
                found = SuggestionSearcher(self.archive).suggest(words)
            paths = list(found.getResults(0, most))
            return len(paths) if len(paths) < most else max(most, found.getEstimatedMatches()), paths
