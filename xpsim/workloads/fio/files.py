"""A job's files, and the part of them that each of its threads works on.

fio's answers depend on what is on the disk. Here no file exists until a job lays it out.
"""

import math
import posixpath
import re
from dataclasses import dataclass

from xpsim.workloads.fio.options import Options

_FOLDERS_IN_DEV = ("shm", "hugepages")


@dataclass(frozen=True)
class Extent:
    """The bytes that one thread's I/O falls in. Several files count as one."""

    offset: int
    size: int
    to_move: int
    """The bytes of one loop, unless `io_size` gives them or the file ends first."""
    files: int = 1
    overhangs: bool = False
    """Whether the file goes on, so that a scan completes a block that starts before the end."""

    def blocks(self, block: float) -> float:
        """How many whole blocks it holds. None crosses from one file into the next."""
        return self.size / self.files // block * self.files


class Files:
    """What `filename`, `directory` and the options for sizes and offsets ask for."""

    def __init__(self, options: Options, job_name: str) -> None:
        self._options = options
        # fio takes the name of a job for its file if that is a device.
        filename = options.text("filename") or job_name * job_name.startswith("/dev/")
        self.shared = bool(filename)
        """Whether all threads use the same file. Otherwise each has its own."""
        directories, names = _listed(options.text("directory")), _listed(filename)
        self.path = "/".join(directories[:1] + names[:1])
        """The directory and name of the first file, as far as they are given."""
        self.path = self.path and posixpath.normpath(self.path)
        inside = re.fullmatch(r"/+dev/(([^/]+).*)", self.path)
        self.device = inside[1] if inside and names and inside[2] not in _FOLDERS_IN_DEV else ""
        """Its name under /dev, if it is a device."""

        count = options.number("nrfiles", 1, 1)
        self._count = 1 if self.device else len(names) or count
        if len(names) > 1 and (option := options.get("filename")):
            options.note(option, f"is simulated as one {'device' if self.device else 'file'}")
        elif self._count > 1 and (option := options.get("nrfiles")):
            options.note(option, "is simulated as one file of the same total size")
        if len(directories) > 1 and (option := options.get("directory")):
            options.note(option, "is simulated as its first directory")
        on_pmem = not inside or re.search("pmem|dax", self.path)
        if not on_pmem and (option := options.get("filename") or options.get("directory")):
            options.note(option, "is taken to be on PMem")

    def extents(
        self, threads: int, least_block: int, lengths: dict[str, int], grows: bool
    ) -> list[Extent]:
        """One for each thread; its size is 0 or less if nothing is left for that thread.

        `lengths` has those of the files that exist, and gains this job's. An engine that `grows`
        its files makes them as long as the job needs. The others make them `size` long.
        """
        options, count = self._options, self._count
        size, size_percent = options.amount("size")
        filesize = self._filesize()
        _, io_percent = options.amount("io_size")
        if size_percent and not (filesize or self.path in lengths):
            raise options.require("size").error("bytes, since the size of the file is not known")
        extents = []
        for thread in (0, *range(threads - 1, 0, -1)):  # The order in which fio lays them out.
            length = lengths.get(self.path, 0 if grows else size // count)
            offset = self._offset(thread, length, least_block)
            span = filesize - offset if filesize else (size // count or length - offset)
            if size_percent not in (0, 100):
                span = min((span + offset) * size_percent // 100, span)
                span -= span % least_block
            to_move = min(size or math.inf, span * count * (io_percent or 100) // 100)
            if not self.device and (grows or not length):
                length = max(length, offset + span)
            if self.shared:
                lengths[self.path] = length
            span = min(span, length - offset)
            overhangs = 0 < -span % least_block <= length - offset - span
            extents.append(Extent(offset * count, span * count, int(to_move), count, overhangs))
        return extents[:1] + extents[:0:-1]

    def _filesize(self) -> int:
        option = self._options.get("filesize")
        if not option:
            return 0
        ends = [self._options.parse(option, end, 1) for end in re.split("[-:]", option.value)]
        if len(ends) > 2:
            raise option.error("a size, or two such as 1m-4m")
        if len(set(ends)) > 1:
            self._options.note(option, "is simulated as the middle of that range")
        return sum(ends) // len(ends)

    def _offset(self, thread: int, length: int, least_block: int) -> int:
        options, offset = self._options, 0
        alignment = options.number("offset_align", least_block, 1)
        rounded = False
        for name, times in (("offset", 1), ("offset_increment", thread)):
            amount, percent = options.amount(name)
            if percent and times and not length:
                options.note(options.require(name), "is 0, as in fio: the file does not exist yet")
            offset += times * (amount or length * percent // 100)
            rounded |= percent > 0
        return -(-offset // alignment) * alignment if rounded else offset


def _listed(text: str) -> list[str]:
    """The names between colons. A backslash makes a colon part of a name."""
    return list(filter(None, re.split(r"(?<!\\):", text)))
