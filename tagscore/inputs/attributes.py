"""Where an article's attributes come from: its day, weight, cluster and other columns."""

from tagscore.configs.errors import Faults, InputError, some
from tagscore.configs.model import ARTICLES, RECENT, TRUTH, Config
from tagscore.configs.slices import SliceColumn
from tagscore.inputs.columns import did_you_mean, find_column, require_column, require_columns
from tagscore.inputs.rows import ATTRIBUTE, CLUSTER, DAY, WEIGHT, Column, SourceFile
from tagscore.inputs.sources import Source

# By a slice's name, the attributes that make it. RECENT stands for the window, which none gives.
Slices = dict[str, list[str]]


def add_attributes(config: Config, sources: dict[str, Source], faults: Faults) -> Slices:
    """Add the day, weight, cluster and columns to slice by to the files that give them."""
    if config.dates:
        with faults.noting():
            name, *others = config.dates.columns
            day = Column(name=name, month_and_day=others, format=config.dates.format)
            _add_attribute(config, sources, DAY, day, "dates.column")
    for attribute, given in {WEIGHT: config.weight, CLUSTER: config.cluster}.items():
        if given and not (attribute == WEIGHT and config.audits):
            with faults.noting():
                _add_from_articles(sources[ARTICLES], attribute, given)

    slices: Slices = {name: [] for name in config.crosses}
    for name, columns in config.crosses.items():
        for column in columns:
            with faults.noting():
                slices[name].append(add_slice_column(config, sources, column))
    return slices


def add_slice_column(config: Config, sources: dict[str, Source], column: SliceColumn) -> str:
    """Returns its attribute.

    `recent` means the windows of `dates`, unless an input has a column of that name.
    """
    if column.name == RECENT and not any(
        _has_column(source, RECENT) for source in _possible_owners(config, sources)
    ):
        if config.dates and config.dates.recent:
            return RECENT
        raise InputError(
            'slices: "recent" means the last days, and so needs the articles\' dates. Name their '
            "column, as in dates: {column: date, recent: [1, 7]}"
        )
    attribute = ATTRIBUTE + column.key
    pattern = config.date_format if column.is_by_date else None
    wanted = Column(name=column.column, period=column.by, bins=column.bins, format=pattern)
    _add_attribute(config, sources, attribute, wanted, "slices")
    return attribute


def _add_from_articles(articles: Source, attribute: str, name: str) -> None:
    """For an attribute that the key of its own name gives, as `articles.weight` does."""
    for file in articles.filled_files:
        offered = dict.fromkeys([*articles.columns[file.path], *file.partition])
        found = require_column(name, offered, file.path, f"articles.{attribute}")
        file.columns[attribute] = Column(name=found)


def _add_attribute(
    config: Config, sources: dict[str, Source], attribute: str, wanted: Column, key: str
) -> None:
    owner, *others = (_find_owner(config, sources, name, key) for name in wanted.names)
    if any(other is not owner for other in others):
        raise InputError(
            f"{key}: {some(wanted.names)} lie in different inputs. Give one all three."
        )
    givers = [owner]
    if owner.name != ARTICLES:
        # An article that only a model mentions takes the value from that model's partition.
        models = [sources[model] for model in config.predictions if model in sources]
        givers += [
            model
            for model in models
            if not any(_files_without(model, name) for name in wanted.names)
        ]
    for source in givers:
        for file in source.filled_files:
            name, *rest = (_locate(source, file, name) for name in wanted.names)
            found = {"name": name, "month_and_day": rest}
            file.columns[attribute] = wanted.model_copy(update=found)


def _find_owner(config: Config, sources: dict[str, Source], name: str, key: str) -> Source:
    """`articles` if it has that column; else truth, or a model in a run without truth.

    Every file of the owner must have it.
    """
    candidates = _possible_owners(config, sources)
    for source in candidates:
        if not _has_column(source, name):
            continue
        if lacking := _files_without(source, name):
            remedy = "Add it there"
            if source.listed[lacking[0].path].table:
                remedy = "Name the table as `articles` too, so that the column is read"
            raise InputError(
                f'{key}: {lacking[0].path} has no "{name}", which other files of '
                f"{source.name} have. {remedy}."
            )
        return source
    if ARTICLES in sources and not sources[ARTICLES].filled_files:
        raise InputError(f'{key}: `articles` has no rows, and so no "{name}". Check its export.')
    offered = {other for source in candidates for file in source.files for other in file.partition}
    if ARTICLES in sources:
        offered.update(*sources[ARTICLES].columns.values())
    partitioned = [source.name for source in candidates if source.name != ARTICLES]
    whose = f" of {' or '.join(partitioned)}" if partitioned else ""
    raise InputError(
        f'{key}: "{name}" is neither a column of `articles` nor a partition key{whose} '
        f"(there is: {some(sorted(offered), 12) or 'none'}). "
        f"{did_you_mean(name, offered)}Name one of those, or set `articles`."
    )


def partition_owners(config: Config) -> list[str]:
    """The sources whose partition keys give what `articles` does not. Sheets have none."""
    return [TRUTH] if config.truth and not config.audits else list(config.predictions)


def _possible_owners(config: Config, sources: dict[str, Source]) -> list[Source]:
    names = ARTICLES, *partition_owners(config)
    return [sources[source] for source in names if source in sources]


def _has_column(source: Source, name: str) -> bool:
    """Whether any of its files has."""
    return len(_files_without(source, name)) < len(source.filled_files)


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
        offered = dict.fromkeys([*articles.columns[file.path], *file.partition])
        found = require_columns(dict.fromkeys(names, "columns"), offered, file.path, "examples")
        file.columns |= {ATTRIBUTE + name: Column(name=found[name]) for name in names}
    return files
