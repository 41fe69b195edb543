"""Today's public surface, one line for each thing that a user's program can rely on."""

import dataclasses
import inspect
import typing
from importlib import import_module
from typing import Literal

import polars as pl
import typer
from pydantic import BaseModel

import tagscore
from tagscore.cli import app
from tagscore.configs.model import Config
from tests.support import query

FLOW = "tagscore.flows.evaluate.evaluate"
COLUMNS = """
    select table_name, column_index, column_name, data_type from duckdb_columns() where not internal
"""


def arguments(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values(), 1):
        position = f" {place}" if argument.kind is argument.POSITIONAL_OR_KEYWORD else ""
        default = "" if argument.default is argument.empty else f" = {argument.default!r}"
        yield f"python {name}: {argument.kind.description}{position} {argument.name}{default}"


def python_names():
    for name in tagscore.__all__:
        exported = getattr(tagscore, name)
        yield f"python {name}"
        if dataclasses.is_dataclass(exported):
            for place, field in enumerate(dataclasses.fields(exported), 1):
                if not field.name.startswith("_"):
                    yield f"python {name}: field {place} {field.name}"
            for method, function in inspect.getmembers(exported, inspect.isfunction):
                if not method.startswith("_"):
                    yield from arguments(f"{name}.{method}", function)
        elif inspect.isclass(exported):
            yield f"python {name}: is a {exported.__base__.__name__}"
        else:
            yield from arguments(name, exported)


def flow():
    module, _, name = FLOW.rpartition(".")
    found = getattr(import_module(module), name)
    yield f"flow {FLOW}: named {found.name}"
    yield from arguments(FLOW, found.fn)


def types_within(annotation):
    yield annotation
    for inner in typing.get_args(annotation):
        yield from types_within(inner)


def choices(annotation):
    literals = [kind for kind in types_within(annotation) if typing.get_origin(kind) is Literal]
    return [choice for literal in literals for choice in typing.get_args(literal)]


def flags():
    root = typer.main.get_command(app)
    for name, subcommand in {"tagscore": root, **root.commands}.items():
        for place, parameter in enumerate(subcommand.params, 1):
            need = "required" if parameter.required else "optional"
            if parameter.param_type_name == "argument":
                yield f"command {name}: {need} argument {place} {parameter.name}"
                continue
            for flag in parameter.opts:
                yield f"command {name}: {need} {flag}"
                for choice in choices(parameter.type_descriptor.annotation):
                    yield f"command {name}: {flag} {choice}"


def config_keys(section=Config, prefix=""):
    for name, field in section.model_fields.items():
        key = prefix + (field.alias or name)
        yield f"config {key}"
        if isinstance(field.default, str | int | float | list):
            yield f"config {key}: by default {field.default!r}"
        yield from (f"config {key}: may be {choice}" for choice in choices(field.annotation))
        for kind in types_within(field.annotation):
            if inspect.isclass(kind) and issubclass(kind, BaseModel):
                yield from config_keys(kind, f"{key}.")


def tables(output):
    """As a run's files have them, and as `tagscore query` has the views."""
    stored = {file.stem: file for file in output.glob("latest/*.parquet")}
    for name, file in sorted(stored.items()):
        for place, (column, kind) in enumerate(pl.read_parquet_schema(file).items(), 1):
            yield f"table {name}: column {place} {column} {kind}"
    for name, place, column, kind in query(output, COLUMNS):
        if name not in stored:
            yield f"view {name}: column {place} {column} {kind}"


def describe(output):
    return [*python_names(), *flow(), *flags(), *config_keys(), *tables(output)]
