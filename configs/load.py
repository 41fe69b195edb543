"""From a YAML file and overrides to a checked Config."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import TypeAdapter, ValidationError

from tagscore.configs.errors import Faults, InputError
from tagscore.configs.inputs import Origin
from tagscore.configs.model import ONLY_MODEL, Config, name_models
from tagscore.configs.section import Location
from tagscore.configs.validation import Validated, validate
from tagscore.object_stores import is_remote

_PATH_KEYS = ("truth", "audits", "articles", "topics", "output")
_DEEPEST = 20  # levels of nesting


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for pydantic to convert, so the topics `no` and `007` survive."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth += 1
        if self._depth > _DEEPEST:
            words = f"it is nested over {_DEEPEST} levels deep"
            raise yaml.MarkedYAMLError(None, None, words, self.get_mark())
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f'"{key.value}" is repeated', key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_config(file: str | os.PathLike[str] | None = None, **overrides: Any) -> Config:
    """Paths in the file are relative to it; those in `overrides` to the working directory."""
    config, faults, _ = read_config(file, overrides)
    Faults(faults).raise_any()
    assert config
    return config


def read_config(
    file: str | os.PathLike[str] | None,
    overrides: dict[str, Any],
    read_aliases: Callable[[str], dict[str, str]] | None = None,
) -> Validated:
    """Like `load_config`, but it gives the faults of the settings in place of raising them.

    `read_aliases` reads the table at a path, if `aliases` names one.
    """
    settings = {"name": Path(file).stem, **_read(Path(file))} if file else {}
    for key, value in overrides.items():
        if value is None:
            continue
        if key == "predictions":
            before = name_models(settings.get(key))
            models = name_models(value)
            if before and models.keys() == {ONLY_MODEL} and ONLY_MODEL not in before:
                if len(before) > 1:
                    raise InputError(f"{file} has several models. Change their paths in it.")
                models = dict.fromkeys(before, models[ONLY_MODEL])
            value = {name: _moved(before.get(name), new) for name, new in models.items()}
        elif key == "aliases" and not isinstance(value, dict):
            value = _moved(None, value)
        elif key in _PATH_KEYS:
            value = _moved(settings.get(key), value)
        settings[key] = value
    settings["predictions"] = name_models(settings.get("predictions"))
    folder = Path(file).parent if file else None
    if read_aliases and isinstance(settings.get("aliases"), str | os.PathLike):
        with suppress(ValidationError):  # it is told below, with any other fault
            path = TypeAdapter(Location).validate_python(settings["aliases"], context=folder)
            settings["aliases"] = read_aliases(path)
    found = validate(settings, folder)
    if found.config and file:
        given = sorted(key for key, value in overrides.items() if value is not None)
        found.config.set_file(os.path.abspath(file), overridden=given)
    return found._replace(faults=[f"{file}: {fault}" if file else fault for fault in found.faults])


def _read(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            settings = yaml.load(stream, _TextLoader)
    except OSError as error:
        raise InputError(f"The config {file} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{file} should hold keys and values, such as `truth: archive/truth`.")
    return settings


def _moved(before: Any, new: Any) -> Any:
    """An overriding input, made absolute. A new path keeps the file's column names."""
    if isinstance(new, dict) and "path" in new:
        return new | {"path": _moved(None, new["path"])}
    if not isinstance(new, str | os.PathLike):
        return new
    path = new if is_remote(str(new)) else os.path.abspath(os.path.expanduser(new))
    if not isinstance(before, dict):
        return path
    return {key: before[key] for key in before if key not in Origin.model_fields} | {"path": path}
