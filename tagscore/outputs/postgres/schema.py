"""Creates the tables and views, and brings those of an earlier release up to date."""

import re

from tagscore.outputs.postgres.session import Session
from tagscore.results.catalog import TABLES
from tagscore.results.columns import DATE, FLAG, MOMENT, NUMBER, RUN, TEXT, WHOLE, Columns
from tagscore.results.table import Table
from tagscore.results.views import VIEWS
from tagscore.runtime.cache import digest
from tagscore.runtime.postgres import RefusedError, quote_name

_TYPES = {
    TEXT: "text",
    WHOLE: "bigint",
    NUMBER: "double precision",
    FLAG: "boolean",
    DATE: "date",
    MOMENT: "timestamptz",
}
_LONGEST_NAME = 63  # bytes
_SYSTEM_COLUMNS = {"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}
_KEY_WITH_ARTICLE = """
    select conname::text
    from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any(conkey)
    where conrelid = 'examples'::regclass and contype = 'p' and attname = 'article_id'
"""
_HAS_NO_IDENTITY = "select 1 from pg_class where oid = to_regclass($1) and relreplident = 'd'"


def prepare(session: Session) -> None:
    """On a usual night this changes nothing, and so takes no lock that a reader would notice."""
    if not session.ask("select 1 from pg_namespace where nspname = $1", session.namespace):
        session.run(f"create schema {quote_name(session.namespace)}")
    for table in TABLES.values():
        if session.ask("select to_regclass($1) is null", table.name) == [(True,)]:
            _create_table(session, table)
        else:
            _require_own_table(session, table)
            _add_columns(session, table.name, table.columns)
    _mend_keys(session)
    for name in VIEWS:
        _prepare_view(session, name)


def _require_own_table(session: Session, table: Table) -> None:
    """Every release has given it its key, and `runs` its version."""
    own = [*RUN, *(table.key or ["format_version"])]
    if not _list_columns(session, table.name).issuperset(own):
        raise _taken(session, table.name)


def _taken(session: Session, name: str) -> RefusedError:
    return RefusedError(
        f"{session.namespace}.{name} is not tagscore's, and is left as it is. Name a schema of its "
        "own in `postgres.schema`."
    )


def _list_columns(session: Session, table: str) -> set[str]:
    sql = "select attname::text from pg_attribute where attrelid = to_regclass($1)"
    return {name for (name,) in session.ask(sql, table)}


def add_users_columns(session: Session, table: str, names: list[str]) -> dict[str, str]:
    """Returns what each is called there."""
    renamed = {name: _allowed_name(name) for name in names}
    columns: Columns = {new: (TEXT, f'"{name}" of `articles`.') for name, new in renamed.items()}
    if _add_columns(session, table, columns):
        _replace_view(session, f"latest_{table}")  # a view keeps the columns that it was made with
    return renamed


def _allowed_name(name: str) -> str:
    if len(name.encode()) <= _LONGEST_NAME and name not in _SYSTEM_COLUMNS:
        return name
    suffix = f"_{digest(name)[:8]}"
    return name.encode()[: _LONGEST_NAME - len(suffix)].decode(errors="ignore") + suffix


def _create_table(session: Session, table: Table) -> None:
    name = table.name
    session.run(f"create table {name} ()")
    _add_columns(session, name, table.columns)
    _add_key(session, table)
    filtered_by = [column for column in ("name", "metric", "topic") if column in table.columns]
    session.run(f"create index on {name} ({', '.join(filtered_by)}, as_of)")
    if name != "runs":
        session.run(
            f"alter table {name} add foreign key (run_id) references runs on delete cascade"
        )


def _add_key(session: Session, table: Table) -> None:
    name, columns = table.name, ["run_id", *table.key]
    if name == "examples":  # an article's id may be too long to index
        columns[columns.index("article_id")] = "position"
    key = ", ".join(
        f"coalesce({quote_name(column)}, '')"
        if column in table.nullable_keys
        else quote_name(column)
        for column in columns
    )
    if table.nullable_keys:
        session.run(f"create unique index {name}_key on {name} ({key})")
    else:
        session.run(f"alter table {name} add primary key ({key})")


def _mend_keys(session: Session) -> None:
    """In a database that an earlier release made, the key of `examples` has the article's id."""
    for (constraint,) in session.ask(_KEY_WITH_ARTICLE):
        session.run(f"alter table examples drop constraint {quote_name(constraint)}")
        _add_key(session, TABLES["examples"])
    for name, table in TABLES.items():
        # Without a primary key, logical replication needs whole rows to know what was deleted.
        if table.nullable_keys and session.ask(_HAS_NO_IDENTITY, name):
            session.run(f"alter table {name} replica identity full")


def _prepare_view(session: Session, name: str) -> None:
    """Its comment ends with a digest of its text, which shows whether it is up to date."""
    sql = VIEWS[name]
    comment = f"{sql.splitlines()[0].removeprefix('-- ')} [{digest(sql)[:8]}]"
    [(present,)] = session.ask("select obj_description(to_regclass($1), 'pg_class')", name)
    if present != comment:
        if _list_columns(session, name) and not re.search(r" \[\w{8}\]$", present or ""):
            raise _taken(session, name)
        _replace_view(session, name)
        session.run(f"comment on view {name} is {_quote_text(comment)}")


def _replace_view(session: Session, name: str) -> None:
    session.run(f"create or replace view {name} as\n{VIEWS[name]}")


def _add_columns(session: Session, table: str, columns: Columns) -> list[str]:
    """Returns those that the table lacked."""
    present = _list_columns(session, table)
    added = [name for name in columns if name not in present]
    for name in added:
        kind, comment = columns[name]
        session.run(f"alter table {table} add column {quote_name(name)} {_TYPES[kind]}")
        session.run(f"comment on column {table}.{quote_name(name)} is {_quote_text(comment)}")
    return added


def _quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
