"""A program written against a release keeps working: surface.txt only ever gains lines."""

from pathlib import Path

from tagscore import evaluate
from tests.promises.surface import describe


def test_the_public_surface_is_the_listed_one(archive):
    evaluate(**archive)
    listed = set(Path(__file__).with_name("surface.txt").read_text().splitlines())
    present = set(describe(Path(archive["output"])))
    assert sorted(listed - present) == [], "users rely on these, so put them back"
    assert sorted(present - listed) == [], "if these are meant to be public, list them"
