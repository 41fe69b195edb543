from tests.support import command, save, write_config

FILES = {
    "truth.csv": "article_id,topics,answer\n1,a,accept\n",
    "model.csv": "article_id,topic,scores\n1,a,0.9\n",
    "articles.csv": "article_id,desk,date\n1,city,01.03.2026\n",
}


def test_every_fault_is_listed_at_once_and_none_that_follows_from_another(tmp_path):
    config = write_config(
        save(FILES, tmp_path),
        truth="truth.csv",
        predictions={
            "old": {"path": "model.csv", "score": "score", "threshold": "high"},
            "new": {"path": "model.csv", "topic": "nothing", "layout": "wied"},
        },
        articles="articles.csv",
        slice=["dsek"],
        beta=-1,
        dates={"recnt": [0]},
        compare_to="olf",
        gates=[{"metric": "micro_f1", "min": "x"}, {"metric": "mirco_f1", "mn": 1}],
    )
    of_the_config = [
        'unknown key "slice". Did you mean "slices"?',
        "predictions.old.threshold: should be a valid number",
        "predictions.new.layout: should be 'long', 'wide' or 'list_text'",
        "beta: should be greater than 0",
        'dates: unknown key "recnt". Did you mean "recent"?',
        "dates.recent.1: should be greater than 0",
        "gates.1.min: should be a valid number",
        'gates.2: unknown key "mn". Did you mean "min"?',
        'compare_to: there is no "olf". Did you mean "old"?',
        'gates.2.metric: "mirco_f1" is no metric. Did you mean "micro_f1"?',
    ]
    of_the_columns = ['Did you mean "topics"?', 'Did you mean "scores"?', 'Did you mean "desk"?']
    for arguments, expected in (
        (["check"], [*of_the_config, *of_the_columns, "dates.format"]),
        (["evaluate", "--no-prefect"], of_the_config),
    ):
        shown = command(*arguments, config)
        assert shown.exit_code == 2
        for line, words in zip(shown.stderr.splitlines(), expected, strict=True):
            assert words in line
    assert not (tmp_path / "reports").exists()


def test_a_sound_config_passes_with_its_warnings(tmp_path):
    truth = {"path": "truth.csv", "topic": "topics"}
    shown = command(
        "check", write_config(save(FILES, tmp_path), truth=truth, predictions="model.csv")
    )
    assert shown.exit_code == 0
    assert "score: scores" in shown.stdout and "positive_if: {answer: [accept]}" in shown.stdout
