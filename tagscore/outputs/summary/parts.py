"""What a summary is made of."""

from dataclasses import dataclass, field
from typing import Literal

Level = Literal["failed", "warning", "passed", "info"]


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold numbers


@dataclass(frozen=True)
class Note:
    level: Level
    text: str
    view: dict[str, str] = field(default_factory=dict)  # of the page, which shows more of it


@dataclass(frozen=True)
class Section:
    title: str
    notes: list[Note]


@dataclass(frozen=True)
class Summary:
    title: str
    headline: Note
    scope: list[str]  # who was judged
    sections: list[Section]  # the first screen, with what is wrong first
    grids: list[Grid]
    remarks: Section  # the findings that can wait
    failures: list[str]  # of gates
