"""Reads the names by which users ask for generated tasks, such as `synthetic:7:hard,rows=60`."""

import re
from collections.abc import Mapping

import yaml

from inspect_widesearch._util.sharing import shared_while_used
from inspect_widesearch.errors import InputError
from inspect_widesearch.synthetic.difficulty import Difficulty
from inspect_widesearch.synthetic.rng import VERSION
from inspect_widesearch.synthetic.split_tasks import SplitTasks, SplitWebs
from inspect_widesearch.synthetic.splits import SPLITS, Split
from inspect_widesearch.synthetic.web import synthetic_web
from inspect_widesearch.synthetic.words import LANGUAGES
from inspect_widesearch.synthetic.world import World, shared, world_of_split
from inspect_widesearch.web import Web

USUAL_TASKS_OF_A_SPLIT = 100
_MOST_TASKS_OF_A_SPLIT = 2000
"""An eval makes all its tasks before it starts. `training_tasks` makes none, and so has no limit."""

_NAME = re.compile(
    r"synthetic:(?P<seed>[0-9]{1,18})(?::(?P<settings>.{1,500}?))?(?: v(?P<version>[0-9]{1,4}))?"
)
_split_tasks = shared_while_used(SplitTasks, also_last=4)


def tasks_named(name: str) -> World | SplitTasks:
    """Return the tasks of a name such as `synthetic:7`, `synthetic:7:hard,hops=1` or a training task's."""
    parts = _NAME.fullmatch(name)
    if not parts:
        raise InputError(f"{name[:200]!r} names no seed. Give a whole number from 0, as in synthetic:7.")
    if parts["version"] and int(parts["version"]) != VERSION:
        raise InputError(
            f"{name!r} is from version {parts['version']} of the generator, and version {VERSION} is "
            "installed. Make the tasks again."
        )
    seed = int(parts["seed"])
    if not parts["settings"]:
        return shared(World(seed))
    tier, settings = _read_settings(parts["settings"])
    if "split" not in settings:
        tasks = whole_number("The setting tasks", settings.pop("tasks", 1), least=1)
        return shared(World(seed, ((Difficulty.of(tier, settings), tasks),)))

    split = split_named(settings.pop("split"))
    languages = languages_named(str(settings.pop("language")).split("-") if "language" in settings else None)
    if "number" in settings:
        number = whole_number("The setting number", settings.pop("number"), least=0)
        return shared(world_of_split(split, seed, number, Difficulty.of(tier, settings), languages[0]))
    count = whole_number("count", settings.pop("count", USUAL_TASKS_OF_A_SPLIT), least=1)
    if count > _MOST_TASKS_OF_A_SPLIT:
        raise InputError(f"count may be at most {_MOST_TASKS_OF_A_SPLIT:,}. For more tasks, use more seeds.")
    return _split_tasks(split, seed, Difficulty.of(tier, settings), languages, count)


def world_named(name: str) -> World:
    """Return the world of this name, whose tasks all have the same web."""
    found = tasks_named(name)
    if not isinstance(found, World):
        raise InputError(f"{name!r} names many worlds. Give the `task` of one row of training_tasks.")
    return found


def web_named(name: str) -> Web:
    found = tasks_named(name)
    return synthetic_web(found) if isinstance(found, World) else SplitWebs(found)


def settings_as_text(difficulty: object) -> str:
    """Return a difficulty as a name has it. Inspect's `-T` splits `hard,hops=1` into a list."""
    if isinstance(difficulty, Difficulty):
        return difficulty.name
    if isinstance(difficulty, Mapping):
        settings = dict(difficulty)
        difficulty = [
            settings.pop("tier", "starter"),
            *(f"{name}={value}" for name, value in settings.items()),
        ]
    return ",".join(map(str, difficulty)) if isinstance(difficulty, list | tuple) else str(difficulty)


def difficulty_named(difficulty: object) -> Difficulty:
    """Return the difficulty that is written as `hard,rows=60`, or as a mapping of the same."""
    return Difficulty.of(*_read_settings(settings_as_text(difficulty)))


def split_named(split: object) -> Split:
    for known in SPLITS:
        if split == known:
            return known
    raise InputError(f"There is no split {split!r}. Choose `train` or `test`.")


def languages_named(language: object) -> tuple[str, ...]:
    """Return the languages that one code or a list of codes names, or all of them for None."""
    if language is None:
        return LANGUAGES
    wanted = list(language) if isinstance(language, list | tuple) else [language]
    if not wanted or any(code not in LANGUAGES for code in wanted):
        raise InputError(
            f"There are no tasks in the language {language!r}. Choose from: {', '.join(LANGUAGES)}."
        )
    return tuple(code for code in LANGUAGES if code in wanted)


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return value


def _read_settings(text: str) -> tuple[str, dict[str, object]]:
    """Return the tier that `hard,rows=60` starts from, and the settings that follow it."""
    tier, *pairs = (part.strip() for part in text.split(","))
    settings: dict[str, object] = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        if not re.fullmatch(r"[\w.-]{1,20}", value):
            raise InputError(
                f"{pair!r} is not a setting with its value. Write them as in hard,rows=60,hops=1."
            )
        settings[name] = yaml.safe_load(value)
    return tier, settings
