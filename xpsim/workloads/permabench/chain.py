"""Chains of operations, such as `r_256,w_64_cache_128`."""

import re
from dataclasses import dataclass

from xpsim.formats.units import quoted

MAX_LINKS = 1024
MAX_BYTES = 1 << 30

_READ = re.compile(r"r([pd]?)_([0-9]{1,12})")
_WRITE = re.compile(r"w([pd]?)_([0-9]{1,12})_(nocache|cache|cacheinv|none)(?:_([-+]?[0-9]{1,12}))?")


@dataclass(frozen=True)
class Link:
    """One read or write of a chain."""

    size: int
    dram: bool
    persist: str | None = None
    """None for a read."""
    offset: int = 0

    def __str__(self) -> str:
        """As result files spell it."""
        memory = "d" if self.dram else "p"
        if self.persist is None:
            return f"r{memory}_{self.size}"
        return f"w{memory}_{self.size}_{self.persist}" + (f"_{self.offset}" if self.offset else "")


def parse_chain(text: str) -> tuple[Link, ...]:
    """The chain's links. Raises ValueError with the cause."""
    words = text.lower().split(",")
    if len(words) > MAX_LINKS:
        raise ValueError(f"longer than the limit of {MAX_LINKS} operations")
    chain: list[Link] = []
    for word in words:
        link = _parse_link(word.strip())
        if link.persist and not chain:
            raise ValueError(f"starts with {quoted(word)}; expected a read first")
        if link.persist and link.dram != chain[-1].dram:
            raise ValueError(f"{quoted(word)} must use the same memory as the operation before it")
        chain.append(link)
    return tuple(chain)


def _parse_link(word: str) -> Link:
    if match := _READ.fullmatch(word):
        link = Link(int(match[2]), match[1] == "d")
    elif match := _WRITE.fullmatch(word):
        link = Link(int(match[2]), match[1] == "d", match[3], int(match[4] or 0))
    else:
        raise ValueError(
            f"{quoted(word)} is not an operation; expected r_SIZE or "
            "w_SIZE_nocache|cache|cacheinv|none[_OFFSET], with rd_ and wd_ for DRAM"
        )
    if link.size.bit_count() != 1 or link.size > MAX_BYTES:
        raise ValueError(f"the size in {quoted(word)} must be a power of two, up to {MAX_BYTES}")
    if link.offset % 64 or abs(link.offset) > MAX_BYTES:
        raise ValueError(
            f"the offset in {quoted(word)} must be a multiple of 64, up to {MAX_BYTES}"
        )
    return link
