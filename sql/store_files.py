"""An object store's files as DuckDB reads them: through fsspec, and from several threads."""

import io
import threading
from typing import Any

from fsspec.implementations.arrow import ArrowFSWrapper

from tagscore.object_stores import arrow_name, scheme_of, store_of


class _SharedFile(io.RawIOBase):
    """DuckDB seeks and then reads, and another thread may seek in between."""

    def __init__(self, file: Any) -> None:
        self._file, self._position = file, 0
        self._sought: dict[int, int] = {}  # by thread, until it reads

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._file.size())[whence]
        self._position = self._sought[threading.get_ident()] = position
        return int(position)

    def tell(self) -> int:
        return self._position

    def read(self, size: int = -1) -> bytes:
        start = self._sought.pop(threading.get_ident(), self._position)
        left = max(0, self._file.size() - start)
        size = left if size < 0 else min(size, left)
        content: bytes = self._file.read_at(size, start) if size else b""
        self._position = start + len(content)
        return content


def file_system_for(url: str) -> Any:
    class Store(ArrowFSWrapper):  # type: ignore[misc]
        protocol = scheme_of(url)
        _strip_protocol = staticmethod(arrow_name)

        def _open(self, path: str, mode: str = "rb", **options: Any) -> Any:
            if mode != "rb":
                return super()._open(path, mode, **options)
            return _SharedFile(self.fs.open_input_file(arrow_name(path)))

    return Store(store_of(url).connect(url))
