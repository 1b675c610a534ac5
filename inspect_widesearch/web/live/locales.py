"""The languages and countries that a search can be made for, as the providers spell them."""

from typing import NamedTuple

from inspect_widesearch.errors import InputError

NO_LOCALE = "none"
"""This value sends neither a language nor a country, so that each provider uses its own default."""


class Locale(NamedTuple):
    tag: str
    country_name: str
    """The country's name as Tavily lists it."""
    language: str
    """The language's code as Google's `hl` parameter takes it."""
    brave_language: str
    searxng_language: str
    """This usually names no country, because SearXNG would make Google leave out all pages from elsewhere."""
    ddgs_region: str
    """The country and the language. ddgs would read DuckDuckGo's own `kr-kr` as the language Kanuri."""

    @property
    def country(self) -> str:
        return self.tag[-2:]


# Brave refuses a code that it does not list, so the codes are listed here and not derived from the tag.
# A task is searched with the first row for its language.
LOCALES = (
    Locale("en-US", "united states", "en", "en", "en", "us-en"),
    Locale("en-GB", "united kingdom", "en", "en-gb", "en-GB", "uk-en"),
    Locale("zh-CN", "china", "zh-cn", "zh-hans", "zh", "cn-zh"),
    Locale("zh-TW", "taiwan", "zh-tw", "zh-hant", "zh-TW", "tw-zh"),
    Locale("ko-KR", "south korea", "ko", "ko", "ko", "kr-ko"),
    Locale("ja-JP", "japan", "ja", "jp", "ja", "jp-ja"),
    Locale("de-DE", "germany", "de", "de", "de", "de-de"),
    Locale("es-ES", "spain", "es", "es", "es", "es-es"),
    Locale("fr-FR", "france", "fr", "fr", "fr", "fr-fr"),
    Locale("it-IT", "italy", "it", "it", "it", "it-it"),
    Locale("ru-RU", "russia", "ru", "ru", "ru", "ru-ru"),
)


def locale_for(language: str | None) -> Locale | None:
    """Return the locale for a language such as `zh` or a tag such as `zh-TW`, or None if it is not listed."""
    wanted = (language or "").lower().replace("_", "-")
    return next((each for each in LOCALES if wanted in (each.tag.lower(), each.tag[:2])), None)


def require_locale(option: str, value: object) -> None:
    if value != NO_LOCALE and not (isinstance(value, str) and locale_for(value)):
        choices = ", ".join([*(each.tag for each in LOCALES), NO_LOCALE])
        raise InputError(f"{option} cannot be {value!r}. Choose one of: {choices}.")
