"""One ZIM file: its checks, its identity, its entries and its index."""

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
"""Of unpacked pages, for the whole process. libzim's default takes more memory and saves us no time."""

_MAGIC = b"ZIM\x04"


def open_zim(file: str | Path) -> "Zim":
    """Shared by every trial and task of this process, for as long as the file stays the same."""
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
    try:
        zim = Zim(path)
        if size <= VERIFIED_BYTES and zim.archive.has_checksum and not zim.archive.check():
            raise RuntimeError("its checksum is wrong")
        if not (zim.has_full_text or zim.archive.has_title_index):
            raise InputError(
                f"{path} has neither a full-text index nor an index of titles, so it cannot be searched. "
                "Download a later edition, or add an index with zimrecreate from zim-tools."
            )
        zim.matches("a", 1)
    except RuntimeError as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Download it again.") from None
    return zim


class Zim:
    """libzim raises RuntimeError wherever it meets damage."""

    def __init__(self, path: Path) -> None:
        from libzim.reader import Archive, set_cluster_cache_max_size

        set_cluster_cache_max_size(CACHED_BYTES)
        self.path, self.archive = path, Archive(path)
        self.has_full_text = self.archive.has_fulltext_index
        self.name = self.metadata("Name") or self.metadata("Title") or "archive"
        # A copy under another name is the same archive. One made again from the same pages is not.
        self.identity = " ".join(filter(None, (self.name, self.metadata("Date"), f"({self.archive.uuid})")))
        self._index = threading.Lock()

    def metadata(self, key: str) -> str:
        known = key in self.archive.metadata_keys
        return " ".join(self.archive.get_metadata(key).decode(errors="replace").split()) if known else ""

    def lacks_pictures(self) -> bool:
        return "_pictures:no" in self.metadata("Tags") or self.metadata("Flavour") in ("nopic", "mini")

    def entry(self, name: str) -> "Entry | None":
        """The entry whose `name_of` is just this. libzim alone would give the entry `O` for `I/O`."""
        for path in (name, f"A/{name}", f"I/{name}"):
            with suppress(KeyError):
                if self.name_of(entry := self.archive.get_entry_by_path(path)) == name:
                    return entry
        return None

    def titled(self, title: str) -> "Entry | None":
        return self.archive.get_entry_by_title(title) if self.archive.has_entry_by_title(title) else None

    def name_of(self, entry: "Entry | Item") -> str:
        """The old format puts a letter before each path: `A/` for an article, `I/` for other files."""
        old = not self.archive.has_new_namespace_scheme
        path: str = entry.path
        return path[2:] if old and path.startswith(("A/", "I/")) else path

    def front_page(self) -> "Item | None":
        return self.archive.main_entry.get_item() if self.archive.has_main_entry else None

    def samples(self) -> list["Item"]:
        """A few pages from all over the archive, the same each time."""
        count = self.archive.entry_count
        places = sorted({count * eighth // 8 for eighth in range(8)} if count else ())
        items = [self.front_page(), *(self.archive._get_entry_by_id(place).get_item() for place in places)]
        return [item for item in items if item and "html" in item.mimetype]

    def matches(self, words: str, most: int) -> tuple[int, list[str]]:
        """About how many pages hold all the words, in their text if that is indexed, and the best paths."""
        from libzim.search import Query, Searcher
        from libzim.suggestion import SuggestionSearcher

        with self._index:
            if self.has_full_text:
                found = Searcher(self.archive).search(Query().set_query(words))
            else:
                found = SuggestionSearcher(self.archive).suggest(words)
            paths = list(found.getResults(0, most))
            return len(paths) if len(paths) < most else max(most, found.getEstimatedMatches()), paths
