"""The types of published columns, and the columns that several tables have."""

import polars as pl

TEXT = pl.String()
WHOLE = pl.Int64()
NUMBER = pl.Float64()
FLAG = pl.Boolean()
DATE = pl.Date()
MOMENT = pl.Datetime("us", "UTC")

Columns = dict[str, tuple[pl.DataType, str]]  # by name: its type, and its meaning

RUN: Columns = {
    "run_id": (TEXT, "The run. Ids sort by start time."),
    "name": (TEXT, "The config's name."),
    "as_of": (DATE, "The date that the run is for."),
}
MODEL: Columns = {"model": (TEXT, "The model's name in the config.")}
SOURCE: Columns = {"source": (TEXT, "`truth` or a model.")}
SLICE: Columns = {
    "slice": (TEXT, "What the articles are split by; `all` for the whole population."),
    "slice_value": (TEXT, "Which part of that split; `all` for the whole population."),
}
METRIC: Columns = {"metric": (TEXT, "A name from `metric_catalog`.")}
TOPIC: Columns = {"topic": (TEXT, "The topic, after aliases.")}
TOPIC_NAME: Columns = {"topic_name": (TEXT, "The topic's name in `topics`, if it has one.")}
DIRECTION: Columns = {"higher_is_better": (FLAG, "Null if neither direction is better.")}
COUNTS: Columns = {
    "tp": (WHOLE, "True positives: right tags, both true and predicted."),
    "fp": (WHOLE, "False positives: invented tags, predicted but not true."),
    "fn": (WHOLE, "False negatives: missed tags, true but not predicted."),
}
ESTIMATES: Columns = {
    f"estimated_{name}": (
        NUMBER,
        f"`{name}` with each article counted by its weight, if any.",
    )
    for name in COUNTS
}


def interval(prefix: str = "") -> Columns:
    return {
        f"{prefix}{end}": (
            NUMBER,
            f"The {end} end of a 95% confidence interval; null if none is sound.",
        )
        for end in ("lower", "upper")
    }
