from pathlib import Path

from docs.generate import pages
from tagscore.configs.gates import Gate
from tagscore.configs.inputs import Articles, Predictions
from tagscore.configs.model import Config, Ranking
from tagscore.results.checks.finding import LEVELS

DOCS = Path(__file__).parents[1] / "docs"


def test_the_generated_pages_are_current():
    for page, text in pages().items():
        assert page.read_text() == text, "run `make docs`"


def test_every_key_and_finding_is_described():
    keys = [
        key
        for section in (Config, Ranking, Articles, Predictions, Gate)
        for key in section.model_fields
    ]
    for page, names in (("config.md", keys), ("tables.md", LEVELS)):
        text = (DOCS / page).read_text()
        assert [name for name in names if f"`{name}`" not in text] == []
