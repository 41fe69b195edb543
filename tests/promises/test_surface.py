"""A program written against a release keeps working: surface.txt only ever gains lines."""

from pathlib import Path

from tagscore import evaluate
from tests.promises.surface import describe


def test_the_public_surface_is_the_listed_one(archive):
    evaluate(**archive)
    listed = set(Path(__file__).with_name("surface.txt").read_text().splitlines())
    present = set(describe(Path(archive["output"])))
    gone, new = "\n".join(sorted(listed - present)), "\n".join(sorted(present - listed))
    assert not gone, f"Users rely on these, so put them back:\n{gone}"
    assert not new, f"If these are meant to be public, add them to surface.txt:\n{new}"
