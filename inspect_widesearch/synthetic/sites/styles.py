"""Gives each site its own host, paths, layout and way of writing dates, so that no URL can be guessed."""

from inspect_widesearch.synthetic.country import Country
from inspect_widesearch.synthetic.html import LAYOUTS
from inspect_widesearch.synthetic.pages import Site
from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.splits import part_for

_HOSTS = ("{own}{topic}", "{own}-{topic}", "www.{own}{topic}", "{topic}.{own}", "{topic}-{own}")
_PATHS = (
    *("{letters}", "p/{letters}", "a/{letters}.html", "node/{digits}", "view/{digits}", "read/{letters}"),
    *("{digits}.shtml", "page.php?id={digits}", "content/{digits}/", "d/{letters}/index.html"),
)
_LETTERS = "bcdfghjkmnpqrstvwxz23456789"


def new_site(country: Country, name: str, own: str, topic: str, rng: Rng) -> Site:
    """Return a site whose host is made of two words: one of its own, and one for its topic."""
    data = country.words.data
    clutter = (
        rng.shuffled(data["sites"]["clutter"])[: rng.between(2, 3)] if country.difficulty.clutter else []
    )
    host = rng.pick(part_for(country.split, _HOSTS)).format(own=own, topic=topic)
    return Site(
        name=name,
        url=f"https://{host}.{country.domain}/",
        language=country.words.language,
        layout=rng.pick(part_for(country.split, list(LAYOUTS))),
        clutter=clutter,
        dates_in_prose=rng.pick(data["dates_in_prose"]),
        dates_in_tables=rng.pick(data["dates_in_tables"]),
        path=rng.pick(part_for(country.split, _PATHS)),
    )


class Urls:
    """Hands out URLs that no other page has."""

    def __init__(self, rng: Rng) -> None:
        self._rng = rng
        self._taken: set[str] = set()

    def new(self, site: Site, extension: str = "") -> str:
        """Return a URL for a page of the site, or for a file if an extension such as `pdf` is given."""
        pattern = f"files/{{letters}}.{extension}" if extension else site.path
        while True:
            letters = "".join([self._rng.pick(_LETTERS) for _ in range(6)])
            url = site.url + pattern.format(letters=letters, digits=self._rng.between(100_000, 999_999))
            if url not in self._taken:
                self._taken.add(url)
                return url
