"""The report's charts, as Vega-Lite, drawn to SVG so that the page needs no chart library."""

import re
from dataclasses import dataclass
from typing import Any

import polars as pl
from markupsafe import Markup

Spec = dict[str, Any]

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BUILT_IN = re.compile(
    r"__\w+__|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIs\w+"
)
_WIDTH, _HEIGHT = 400, 260
_COLOURS = ["#2b6cb0", "#dd6b20", "#2f855a", "#805ad5", "#b83280", "#718096"]
_TEXT = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal"}
_THEME = {
    "font": "sans-serif",
    "background": None,
    "view": {"stroke": None},
    "range": {"category": _COLOURS},
    "mark": {"color": _COLOURS[0]},
    "axis": _TEXT | {"gridColor": "#edf0f4", "domain": False, "ticks": False, "labelPadding": 6},
    "axisY": {"labelLimit": 130},
    "legend": _TEXT | {"orient": "top", "title": None, "columns": 4, "symbolOpacity": 1},
}


@dataclass(frozen=True)
class Chart:
    title: str
    svg: Markup
    note: str = ""


def _draw(title: str, rows: pl.DataFrame, spec: Spec, note: str = "") -> Chart:
    import vl_convert  # slow to load

    frame = {"width": _WIDTH, "height": _HEIGHT, "autosize": "fit-x", "config": _THEME}
    svg = vl_convert.vegalite_to_svg(
        _drawable(frame | spec | {"data": {"values": rows.to_dicts()}})
    )
    return Chart(title, Markup(svg), note)  # Vega escapes the text that it draws


def _drawable(value: Any) -> Any:
    """The renderer aborts the process on what XML forbids, and trips over JavaScript's names."""
    if isinstance(value, dict):
        return {key: _drawable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_drawable, value))
    if isinstance(value, str):
        return f"{value}\u200b" if _BUILT_IN.fullmatch(value) else _NOT_XML.sub("\ufffd", value)
    return value


def _amount(field: str, title: str | None = None, **scale: Any) -> Spec:
    axis = {"tickCount": 5}
    return {"field": field, "type": "quantitative", "title": title, "scale": scale, "axis": axis}


def _models(models: list[str]) -> Spec:
    hidden = {"legend": None} if len(models) == 1 else {}
    return {"field": "model", "type": "nominal", "scale": {"domain": models}, **hidden}


def _label(field: str) -> Spec:
    return {"field": field, "type": "nominal", "sort": None, "title": None}


def trend(title: str, rows: pl.DataFrame, models: list[str]) -> Chart:
    """From day, model, value, lower and upper."""
    spans_years = rows["day"].dt.year().n_unique() > 1
    axis = {
        "format": "%d %b %Y" if spans_years else "%d %b",
        "grid": False,
        "tickCount": min(5, rows["day"].n_unique() - 1),
    }
    day = {"field": "day", "type": "temporal", "title": None, "scale": {"type": "utc"}}
    band = {"y": _amount("lower", zero=False), "y2": {"field": "upper"}}
    spec = {
        "encoding": {"x": day | {"axis": axis}, "color": _models(models)},
        "layer": [
            {"mark": {"type": "area", "opacity": 0.15, "aria": False}, "encoding": band},
            {"mark": {"type": "line", "point": True}, "encoding": {"y": _amount("value")}},
        ],
    }
    return _draw(title, rows.cast({"day": pl.String}), spec, "Bands are 95% intervals.")


def intervals(title: str, rows: pl.DataFrame, models: list[str], note: str, zero: bool) -> Chart:
    """From label, model, value, lower and upper."""
    span = {"x": _amount("lower", zero=zero), "x2": {"field": "upper"}}
    layers = [
        {"mark": {"type": "rule", "strokeWidth": 2, "opacity": 0.5}, "encoding": span},
        {"mark": {"type": "circle", "size": 60, "opacity": 1}, "encoding": {"x": _amount("value")}},
    ]
    labels = _label("label") | {"axis": {"grid": True, "tickBand": "extent"}}
    places = {"y": labels, "yOffset": {"field": "model"}, "color": _models(models)}
    marks: list[Spec] = [{"encoding": places, "layer": layers}]
    if zero:
        marks.append(
            {"mark": {"type": "rule", "color": "#4a5568"}, "encoding": {"x": {"datum": 0}}}
        )
    height = rows["label"].n_unique() * (16 + 8 * rows["model"].n_unique())
    return _draw(title, rows, {"layer": marks, "height": height}, note)


def gains(title: str, rows: pl.DataFrame, unit: str) -> Chart:
    """From label and gain."""
    colour = {"condition": {"test": "datum.gain > 0", "value": "#2f855a"}, "value": "#c53030"}
    encoding = {"x": _amount("gain", unit), "y": _label("label"), "color": colour}
    return _draw(title, rows, {"mark": "bar", "encoding": encoding, "height": {"step": 22}})


def precision_recall(rows: pl.DataFrame, models: list[str], note: str) -> Chart:
    """From label, model, precision, recall and support."""
    encoding = {
        "x": _amount("recall", "Recall: share of true tags found", domain=[0, 1]),
        "y": _amount("precision", "Precision: share of tags that are right", domain=[0, 1]),
        "size": {
            "field": "support",
            "type": "quantitative",
            "scale": {"range": [25, 500]},
            "legend": None,
        },
        "color": _models(models),
        "description": {"field": "label"},
    }
    spec = {"mark": {"type": "circle", "opacity": 0.55}, "encoding": encoding}
    return _draw("Precision against recall", rows, spec, note)


def threshold_curve(title: str, rows: pl.DataFrame, note: str) -> Chart:
    """From threshold, metric and value."""
    encoding = {
        "x": _amount("threshold", "Threshold"),
        "y": _amount("value", domain=[0, 1]),
        "color": {
            "field": "metric",
            "type": "nominal",
            "scale": {"range": ["#1a202c", *_COLOURS[2:]]},
        },
    }
    return _draw(title, rows, {"mark": {"type": "line", "aria": False}, "encoding": encoding}, note)


def frequencies(rows: pl.DataFrame) -> Chart:
    """From rank and articles."""
    encoding = {
        "x": _amount("rank", "Topics, from the commonest", nice=False),
        "y": _amount("articles", "Articles (log scale)", type="log"),
    }
    return _draw("How often topics are true", rows, {"mark": "line", "encoding": encoding})
