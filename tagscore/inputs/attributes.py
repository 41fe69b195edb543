"""Where an article's attributes come from: its day, weight, slice values and examples' columns."""

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.columns import find_column, require_column
from tagscore.inputs.rows import ATTRIBUTE, DAY, WEIGHT, Column, SourceFile
from tagscore.inputs.sources import Source


def add_attributes(config: Config, sources: dict[str, Source]) -> None:
    """Add the day, the weight and the columns to slice by to the files that give them."""
    for cross in config.slices:
        for sliced in cross:
            wanted = Column(name=sliced.column, period=sliced.by)
            _add_attribute(config, sources, ATTRIBUTE + sliced.name, wanted, "slices")
    if config.dates:
        _add_attribute(config, sources, DAY, Column(name=config.dates.column), "dates.column")
    if config.weight:
        _add_weight(sources[ARTICLES], config.weight)


def _add_weight(articles: Source, name: str) -> None:
    for file in articles.filled_files:
        offered = dict.fromkeys([*articles.columns[file.path], *file.partition])
        found = require_column(name, offered, file.path, "articles.weight")
        file.columns[WEIGHT] = Column(name=found)


def _add_attribute(
    config: Config, sources: dict[str, Source], attribute: str, wanted: Column, key: str
) -> None:
    owner = _find_owner(config, sources, wanted.name, key)
    givers = [owner]
    if owner.name != ARTICLES:
        # An article that only a model mentions takes the value from that model's partition.
        models = [sources[model] for model in config.predictions]
        givers += [model for model in models if not _files_without(model, wanted.name)]
    for source in givers:
        for file in source.filled_files:
            found = _locate(source, file, wanted.name)
            file.columns[attribute] = wanted.model_copy(update={"name": found})


def _find_owner(config: Config, sources: dict[str, Source], name: str, key: str) -> Source:
    """`articles` if it has that column; else truth, or a model in a run without truth.

    Every file of the owner must have it.
    """
    partitioned = [TRUTH] if config.truth else list(config.predictions)
    candidates = [sources[source] for source in (ARTICLES, *partitioned) if source in sources]
    for source in candidates:
        lacking = _files_without(source, name)
        if len(lacking) == len(source.filled_files):
            continue
        if lacking:
            raise InputError(
                f'{key}: {lacking[0].path} has no "{name}", which other files of '
                f"{source.name} have. Add it there."
            )
        return source
    offered = {other for source in candidates for file in source.files for other in file.partition}
    if ARTICLES in sources:
        offered.update(*sources[ARTICLES].columns.values())
    raise InputError(
        f'{key}: "{name}" is neither a column of `articles` nor a partition key of '
        f"{' or '.join(partitioned)} (there is: {some(sorted(offered), 12) or 'none'}). "
        "Name one of those, or set `articles`."
    )


def _files_without(source: Source, name: str) -> list[SourceFile]:
    return [file for file in source.filled_files if _locate(source, file, name) is None]


def _locate(source: Source, file: SourceFile, name: str) -> str | None:
    """In a file of pairs, only a partition key says something of the whole article."""
    if source.name == ARTICLES:
        return source.find_column(file, name)
    return find_column(name, file.partition, file.path)


def files_with_columns(articles: Source, names: list[str]) -> list[SourceFile]:
    """The files of `articles`, set to read the ids and the columns that examples show."""
    files = [file.only_ids() for file in articles.filled_files]
    for file in files:
        for name in names:
            found = articles.find_column(file, name)
            if found is None:
                raise InputError(
                    f'examples.columns: {file.path} has no column "{name}" '
                    f"(it has {some(articles.columns[file.path], 12)}). Name one of those."
                )
            file.columns[ATTRIBUTE + name] = Column(name=found)
    return files
