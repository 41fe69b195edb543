import vl_convert

from tagscore.outputs.report import chart_library as module


def test_it_is_bundled_once_or_else_each_time(tmp_path, monkeypatch):
    scripts = iter(["first \N{MINUS SIGN}", "second"])
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda: next(scripts))
    monkeypatch.setattr(module, "_CACHE", tmp_path / "cache")
    assert module.chart_library() == module.chart_library() == "first \N{MINUS SIGN}"

    monkeypatch.setattr(module, "_CACHE", tmp_path / "absent" / "cache")
    assert module.chart_library() == "second"
