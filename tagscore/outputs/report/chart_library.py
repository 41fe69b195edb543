"""Vega-Lite as one script, to go inside the page."""

import uuid
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

_CACHE = Path(__file__).with_name("__pycache__")


def chart_library() -> str:
    """Bundling takes seconds, so the script is kept with the bytecode, if that can be written."""
    kept = _CACHE / f"vl-convert-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")
    import vl_convert

    script = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub lacks a default
    with suppress(OSError):
        draft = _CACHE / uuid.uuid4().hex
        _CACHE.mkdir(exist_ok=True)
        draft.write_text(script, encoding="utf-8")
        draft.replace(kept)
    return script
