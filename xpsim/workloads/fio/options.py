"""Reads a job's options as fio does, and remembers which of them nothing has read."""

import difflib
import re
from collections.abc import Mapping, Sequence

from xpsim.formats.errors import InputError
from xpsim.formats.expression import Expression
from xpsim.workloads.fio.jobfile import Option

MAX_NUMBER = 1 << 62
MAX_EXPRESSION_LENGTH = 200
MAX_CPU = 4095

_NUMBER = r"(0x[0-9a-f]{1,16}|[0-9]{1,19})"
_SECONDS = {"us": 1e-6, "usec": 1e-6, "ms": 1e-3, "msec": 1e-3, "s": 1, "sec": 1}
_SECONDS |= {"m": 60, "h": 3600, "d": 86400}


class Options:
    """Typed access to the options of one job."""

    def __init__(self, given: Mapping[str, Option], keywords: Mapping[str, int]) -> None:
        self._given = given
        self._keywords = keywords
        self._asked: set[str] = set()
        self._notes: list[str] = []
        self.choice("kb_base", ("1024", "1000"))

    def get(self, *names: str) -> Option | None:
        """Of these options, the one given last."""
        self._asked.update(names)
        found = [option for name, option in self._given.items() if name in names]
        if found and (unset := re.search(r"\$\{\w+\}", found[-1].value)):
            raise InputError(found[-1].describe(f"uses {unset[0]}, which is not set"))
        return found[-1] if found else None

    def require(self, *names: str) -> Option:
        """The same, for options of which one is known to be there."""
        option = self.get(*names)
        assert option
        return option

    def note(self, option: Option, text: str) -> None:
        """Tells the user how xpsim departs from an option."""
        self._notes.append(option.describe(text))

    def notes(self) -> list[str]:
        """Those departures, and a line for each option that was never asked for."""
        notes = list(dict.fromkeys(self._notes))
        for name, option in self._given.items():
            if name not in self._asked:
                if option.refusal:
                    close = difflib.get_close_matches(name, self._asked, n=1, cutoff=0.88)
                    hint = f"; did you mean {close[0]}?" if close else ""
                    raise InputError(option.refusal + hint * ("?" not in option.refusal))
                notes.append(f"{option.place}: {name} is not modelled")
        return notes

    def text(self, name: str) -> str:
        """The value as written, or nothing."""
        option = self.get(name)
        return option.value if option else ""

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """One of the choices; the first is the default."""
        option = self.get(name)
        if option and option.value.lower() not in choices:
            raise option.error(f"one of {', '.join(choices)}")
        return option.value.lower() if option else choices[0]

    def flag(self, name: str, default: bool = False) -> bool:
        """Any number but 0 sets it, and so does its bare name."""
        option = self.get(name)
        if option and not re.fullmatch("[0-9]{0,9}", option.value):
            raise option.error("0 or 1")
        return int(option.value or 1) != 0 if option else default

    def switch(self, name: str, default: bool = False) -> bool:
        """A flag of the kind for which fio wants a value."""
        if (option := self.get(name)) and not option.value:
            raise option.error(f"{name}=0 or {name}=1")
        return self.flag(name, default)

    def number(self, name: str, default: int = 0, low: int = 0, high: int = MAX_NUMBER) -> int:
        """A count or a size within bounds."""
        option = self.get(name)
        return self.parse(option, option.value, low, high) if option else default

    def amount(self, name: str) -> tuple[int, int]:
        """Bytes and a percentage, of which an option gives at most one. The other is 0."""
        option = self.get(name)
        if option and option.value.endswith("%"):
            return 0, self.parse(option, option.value[:-1], 0, 100)
        return self.number(name), 0

    def per_direction(self, option: Option) -> list[str]:
        """The parts of `read,write,trim`. The last one given holds for those after it."""
        parts = [part.strip() for part in option.value.split(",")]
        if len(parts) > 3:
            raise option.error("at most three values: for reads, writes and trims")
        if not any(parts):
            raise option.error("a value")
        return parts + parts[-1:] * (3 - len(parts))

    def for_direction(
        self, name: str, index: int, default: int, low: int = 0, high: int = MAX_NUMBER
    ) -> int:
        """The number in one of those parts."""
        option = self.get(name)
        if option and (text := self.per_direction(option)[index]):
            return self.parse(option, text, low, high)
        return default

    def seconds(self, name: str, unit: float = 1) -> float:
        """A time; a bare number counts in `unit` seconds."""
        option = self.get(name)
        if not option:
            return 0
        match = re.fullmatch(r"([0-9]{1,9})\s*([a-z]*)", option.value.lower())
        if not match or (match[2] and match[2] not in _SECONDS):
            raise option.error("a whole number with us, ms, s, m, h or d, such as 30s")
        return int(match[1]) * _SECONDS.get(match[2], unit)

    def numbers(self, option: Option) -> frozenset[int]:
        """The CPUs or nodes of a list such as 0-3,8."""
        found: set[int] = set()
        for part in option.value.split(","):
            match = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", part.strip())
            if not match or not int(match[1]) <= int(match[2] or match[1]) <= MAX_CPU:
                raise option.error(f"numbers up to {MAX_CPU} and ranges of them, such as 0-3,8")
            found.update(range(int(match[1]), int(match[2] or match[1]) + 1))
        return frozenset(found)

    def parse(self, option: Option, text: str, low: int = 0, high: int = MAX_NUMBER) -> int:
        """A number with a suffix, or arithmetic on such numbers, from a part of the value."""
        text = text.strip().lower()
        arithmetic = text.startswith("(") or "$" in text
        for keyword, number in self._keywords.items():
            text = text.replace(f"${keyword}", str(number))
        try:
            if len(text) > MAX_EXPRESSION_LENGTH:
                raise ValueError(text)
            plain = re.sub(
                _NUMBER + r"\s*(?:([kmgtp])(i?b?)|b)?",
                lambda match: str(self._scaled(option, match)),
                text,
            )
            if arithmetic and re.fullmatch(r"[0-9.+*/%^() -]+", plain):
                value = int(Expression(plain.replace("^", "**")).number({}))
            elif re.fullmatch("[0-9]+", plain) and re.fullmatch(_NUMBER + r"\s*[a-z]*", text):
                value = int(plain)
            else:
                raise ValueError(text)
        except (ValueError, OverflowError):
            raise option.error("a whole number, such as 512, 4k or (3*4096)") from None
        if not low <= value <= high:
            raise option.error(f"{low} to {high}" if high < MAX_NUMBER else f"{low} to 2^62")
        return value

    def _scaled(self, option: Option, match: re.Match[str]) -> int:
        digits, prefix, ending = match.groups()
        kilo = 1000 if option.kb_base and option.kb_base.value == "1000" else 1024
        if ending == "ib":
            kilo = 1000 if kilo == 1024 else 1024
            if kilo == 1000:
                self.note(option, "counts in powers of 1000, as in fio; k, m and g count in 1024")
        power = "kmgtp".index(prefix) + 1 if prefix else 0
        return int(int(digits, 16 if digits.startswith("0x") else 10) * kilo**power)
