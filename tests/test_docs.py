import os
import re
import subprocess
from pathlib import Path

import duckdb
import pytest

from docs.generate import pages
from tagscore.configs.gates import Gate
from tagscore.configs.inputs import Articles, Predictions, Truth
from tagscore.configs.model import Config, Ranking
from tagscore.results.checks.kinds import KINDS
from tests.support import BIN, EVERY_TABLE, Tags, evaluate_quickly, write_config

DOCS = Path(__file__).parents[1] / "docs"


def test_the_generated_pages_are_current():
    for page, text in pages().items():
        assert page.read_text() == text, "run `make docs`"


def test_every_key_and_finding_is_described():
    keys = [
        key
        for section in (Config, Ranking, Articles, Truth, Predictions, Gate)
        for key in section.model_fields
    ]
    for page, names in (("config.md", keys), ("findings.md", KINDS)):
        text = (DOCS / page).read_text()
        assert [name for name in names if f"`{name}`" not in text] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in [DOCS.parent / "README.md", *DOCS.rglob("*.md")]:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, link))
    assert broken == []


def assert_prints_what_it_shows(page, tmp_path):
    blocks = re.findall(r"(?ms)^```(sh|text)\n(.*?)^```", (DOCS / page).read_text())
    script = "".join(text for kind, text in blocks if kind == "sh")
    (tmp_path / "docs").symlink_to(DOCS)
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "COLUMNS": "300"}
    shell = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert shell.returncode == 0, shell.stderr
    shown = [line for kind, text in blocks if kind == "text" for line in text.splitlines()]
    assert [line for line in shown if line not in shell.stdout] == []


@pytest.mark.long
def test_the_how_to_on_language_models_prints_what_it_shows(tmp_path):
    assert_prints_what_it_shows("how-to/score-a-language-model.md", tmp_path)


@pytest.mark.long
def test_the_how_to_on_a_failed_gate_prints_what_it_shows(tmp_path):
    assert_prints_what_it_shows("how-to/follow-up-a-failed-gate.md", tmp_path)


@pytest.mark.long
def test_the_how_to_on_an_audit_prints_what_it_shows(tmp_path):
    assert_prints_what_it_shows("how-to/audit-a-sample.md", tmp_path)


@pytest.mark.long
def test_the_tutorial_prints_what_it_shows(tmp_path, webhook):
    assert_prints_what_it_shows("tutorial.md", tmp_path)
    [alert] = webhook.texts
    assert "is no longer found for articles with language German" in alert


def test_the_python_examples_run(capsys):
    page = (DOCS / "how-to/use-python.md").read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert "\n0.8\n0.5\n" in capsys.readouterr().out


def test_the_counts_are_those_of_the_plain_query(tmp_path, daily_shards):
    query = re.search(r"(?ms)^```sql\n(.*?)^```", (DOCS / "architecture.md").read_text())[1]
    tags = Tags.random(0, articles=300)
    report = evaluate_quickly(**tags.write(tmp_path))
    database = duckdb.connect()
    database.register("truth", tags.pairs(tags.truth).to_arrow())
    database.register("predictions", tags.pairs(tags.scores >= 0.5).to_arrow())
    counts = report.topic_metrics.filter(slice="all").select("topic", "tp", "fp", "fn")
    assert counts.rows() == sorted(database.sql(query).fetchall())


@pytest.mark.long
def test_the_recipe_logs_a_run_to_mlflow(archive, tmp_path):
    page = (DOCS / "how-to/log-to-mlflow.md").read_text()
    recipe = re.search(r"(?s)```python\n(.*?)```", page)[1]
    write_config(tmp_path, **archive | EVERY_TABLE).rename(tmp_path / "news.yaml")
    then = 'assert mlflow.search_runs()["metrics.micro_f1"].item() == report.value("micro_f1")'
    tracking = {"MLFLOW_TRACKING_URI": "sqlite:///runs.db", "MLFLOW_DISABLE_TELEMETRY": "true"}
    line = [BIN / "python", "-c", recipe + then]
    subprocess.run(line, cwd=tmp_path, env=os.environ | tracking, check=True)
