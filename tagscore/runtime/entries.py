"""An entry of the cache is a folder of files with checksums. Each is verified when it is read."""

import errno
import json
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path

from tagscore.object_stores import is_remote
from tagscore.runtime import storage

SEAL = "seal"  # an entry's name and checksums, stored last
DAMAGED = errno.EBADMSG  # the code of the OSError that says so
_BLOCK = 1 << 20


@dataclass(frozen=True)
class Entry:
    """A finished job's files."""

    path: str  # in the output, where workers reach it
    is_reused: bool = True  # whether it was there before this run
    _fetched: dict[str, Path] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def read(self, file: str) -> bytes:
        with self._expecting_files():
            content = storage.read_bytes(f"{self.path}/{file}")
        self._require(file, zlib.crc32(content))
        return content

    def fetch(self, file: str, scratch: Path) -> Path:
        """The file on this machine. From a store, an entry's files are downloaded to one folder."""
        if file not in self._fetched:
            place = local = f"{self.path}/{file}"
            if is_remote(place):
                local = str(scratch / "entries" / self.name / file)
                with self._expecting_files():
                    storage.copy_file(place, local)
            self._verify_at(local, file)
            self._fetched[file] = Path(local)
        return self._fetched[file]

    def verify(self, file: str) -> None:
        """For a file that is then read where it lies."""
        self._verify_at(f"{self.path}/{file}", file)

    def _verify_at(self, place: str, file: str) -> None:
        with self._expecting_files():
            self._require(file, _checksum_while(place, storage.stamp(place)))

    def is_sound(self) -> bool:
        """This reads all of it."""
        try:
            for file in self._checksums:
                self.verify(file)
        except OSError as error:
            if error.errno != DAMAGED:
                raise
            return False
        return True

    @cached_property
    def _checksums(self) -> dict[str, int]:
        with self._expecting_files():
            content = without_checksum(storage.read_bytes(f"{self.path}/{SEAL}"))
        name, checksums = json.loads(content) if content else (None, {})
        if name != self.name:
            raise self._damage()
        return dict(checksums)

    def _require(self, file: str, checksum: int) -> None:
        if self._checksums[file] != checksum:
            raise self._damage()

    @contextmanager
    def _expecting_files(self) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, NotADirectoryError):
            raise self._damage() from None

    def _damage(self) -> OSError:
        return OSError(DAMAGED, f"The state in {self.path} is damaged")


def fetch_each(entries: list[Entry], file: str, scratch: Path) -> list[Path]:
    return storage.map_files(lambda entry: entry.fetch(file, scratch), entries, attrgetter("path"))


def split_entry(path: str) -> tuple[Entry, str]:
    """The entry that has the file at that path, and the file's name."""
    folder, _, file = path.rpartition("/")
    return Entry(folder), file


@contextmanager
def building(entry: str, scratch: Path) -> Iterator[Path]:
    """A folder to fill, which becomes the entry at that path only if nothing goes wrong."""
    with tempfile.TemporaryDirectory(dir=scratch) as parent:
        folder = Path(parent, "entry")
        folder.mkdir()
        yield folder
        checksums = {file.name: _checksum(str(file)) for file in folder.iterdir()}
        seal = json.dumps([Entry(entry).name, checksums])
        (folder / SEAL).write_bytes(with_checksum(seal.encode()))
        if not is_sealed(entry):  # a cluster may run a task twice
            storage.move_folder(folder, entry, last=SEAL)


def is_sealed(entry: str) -> bool:
    return storage.is_file(f"{entry}/{SEAL}")


def with_checksum(content: bytes) -> bytes:
    """For a file that has to vouch for itself."""
    return b"%d\n%b" % (zlib.crc32(content), content)


def without_checksum(stored: bytes) -> bytes | None:
    """None if it is damaged."""
    content = stored.partition(b"\n")[2]
    return content if with_checksum(content) == stored else None


def _checksum(path: str) -> int:
    total = 0
    with storage.open_file(path) as file:
        while block := file.read(_BLOCK):
            total = zlib.crc32(block, total)
    return total


@lru_cache(maxsize=10_000)
def _checksum_while(path: str, stamp: str) -> int:
    """A file that is read several times is checked once, as long as it has that stamp."""
    return _checksum(path)
