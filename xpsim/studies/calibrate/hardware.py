"""Guesses from a few rows what their owner could have looked up: parts, DIMMs, cores and loop.

A guess is a shipped machine, set up as servers usually are, and some departures from that. Each
departure has a price, so that the rows must clearly call for it.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, product

import numpy as np

from xpsim.engine.machine import Machine, parameters
from xpsim.engine.table import grouped
from xpsim.measurements.prediction import Machines
from xpsim.measurements.row import OWN, Row
from xpsim.studies.calibrate.bounds import Values, plain
from xpsim.studies.calibrate.linear import USUAL_ERROR
from xpsim.studies.calibrate.nearest import DIMMS, POWERS
from xpsim.studies.calibrate.objective import Batch, Objective
from xpsim.studies.calibrate.platform import cpu_of

USUAL = {"pmem.power": 15, "cpu.prefetcher": True}
"""How servers come from their makers, whatever the owners of the shipped ones did."""
BUS_SPEEDS = (2400, 2666, 2933, 3200, 4000, 4400, 4800)
FEWEST_CORES = 8
PRICE = 2
"""Of a departure, in multiples of the least difference in loss that the rows can tell."""
CONTENDER = 1.5
"""A CPU is looked into if its first score is within this factor of the best."""
LOOP_KEYS = ("software.random", "software.strided")
LONG_LOOPS = (60, 150, 400)
"""Instructions for each access: about a call, a call into a library, and several of those."""


def short_loop() -> Values:
    """The loop that `sweep` runs on a shipped machine."""
    return {key: plain(parameters()[key].default) for key in LOOP_KEYS}


@dataclass(frozen=True)
class Guess:
    """A machine, by its name among the candidates, and what differs from its usual setup."""

    like: str
    departures: Values = field(default_factory=dict)


@dataclass
class Guesser:
    """Every guess runs on all rows, so guessing from only some of them simulates little anew."""

    objective: Objective
    rows: Sequence[Row]
    candidates: Mapping[str, Machine]
    stated: Collection[str]
    """The keys that are not to be guessed."""

    def __post_init__(self) -> None:
        self.loop_is_open = not any(key in self.stated for key in LOOP_KEYS)
        self.choices = {name: self._choices(each) for name, each in self.candidates.items()}
        """For each candidate and key, the values to try. The first is the usual one."""

    def values(self, guess: Guess) -> Values:
        """All that is guessed, whether usual or not."""
        return {
            key: guess.departures.get(key, of[0]) for key, of in self.choices[guess.like].items()
        }

    def machine(self, guess: Guess) -> Machine:
        """The machine that it stands for."""
        return self.candidates[guess.like].replace(self.values(guess))

    def best(self, seen: Sequence[bool]) -> Guess:
        """The best guess from those of the rows that are seen."""
        kinds = grouped(self.candidates, lambda name: cpu_of(self.candidates[name])).values()
        # The DIMM count matters most, so the CPUs are first compared each at its best count.
        firsts = [self._pick(self._varied(Guess(names[0]), "pmem.dimms"), seen) for names in kinds]
        bar = CONTENDER * min(score for score, _ in firsts)
        refined = [
            self._refined(guess, names, seen)
            for (score, guess), names in zip(firsts, kinds, strict=True)
            if score <= bar
        ]
        # Slow hardware passes for a long loop, so the loop is chosen again at the end.
        return self._pick(self._looped(self._pick(refined, seen)[1]), seen)[1]

    def _refined(self, guess: Guess, siblings: Sequence[str], seen: Sequence[bool]) -> Guess:
        def better(guesses: Sequence[Guess]) -> Guess:
            return self._pick(guesses, seen)[1]

        # A long loop passes for no prefetcher, slow DIMMs or little power, so it comes first.
        guess = better(self._looped(guess))
        # The DIMMs were counted without it, so their usual number gets a second chance.
        loop = {key: value for key, value in guess.departures.items() if key in LOOP_KEYS}
        guess = better([guess, *(Guess(name, loop) for name in siblings)])
        guess = better(self._varied(guess, "cpu.prefetcher"))
        # Slow DIMMs look like few DIMMs or like little power, so these are tried together.
        alike = (Guess(name, guess.departures) for name in siblings)
        guess = better([each for one in alike for each in self._varied(one, "pmem.power")])
        guess = better(self._varied(guess, "pmem.dimms", "pmem.power", near=True))
        for key in ("cpu.cores", "bus.mts", "cpu.eadr"):
            guess = better(self._varied(guess, key))
        return guess

    def _varied(self, guess: Guess, *keys: str, near: bool = False) -> list[Guess]:
        """It with each choice of those keys that are open, or with their neighbouring choices."""
        choices, now = self.choices[guess.like], self.values(guess)
        axes = {key: choices[key] for key in keys if key in choices}
        if near:
            axes = {key: _around(now[key], values) for key, values in axes.items()}
        return [
            Guess(guess.like, guess.departures | dict(zip(axes, values, strict=True)))
            for values in product(*axes.values())
        ]

    def _looped(self, guess: Guess) -> list[Guess]:
        """It with each loop that a benchmark may run between two accesses."""
        if not self.loop_is_open:
            return [guess]
        loops: list[Values] = [{}, short_loop()]
        loops += [dict.fromkeys(LOOP_KEYS, count) for count in LONG_LOOPS]
        return [Guess(guess.like, guess.departures | loop) for loop in loops]

    def _pick(self, guesses: Sequence[Guess], seen: Sequence[bool]) -> tuple[float, Guess]:
        machines = [
            Machines({OWN: self.candidates[g.like]}, self.objective.changes, {OWN: self.values(g)})
            for g in guesses
        ]
        batch, kept = self.objective.simulate(machines, self.rows), np.array(seen)
        batch = Batch([*compress(self.rows, seen)], batch.weights[kept], batch.logs[:, kept])
        price = PRICE * USUAL_ERROR / len(batch.rows)
        scores = batch.losses + [price * self._departures(guess) for guess in guesses]
        return float(scores.min()), guesses[int(scores.argmin())]

    def _departures(self, guess: Guess) -> int:
        usual = self.values(Guess(guess.like))
        changed = [key for key, value in self.values(guess).items() if value != usual[key]]
        # A benchmark has one loop for all its patterns, so its two keys are a single departure.
        return len({"loop" if key in LOOP_KEYS else key for key in changed})

    def _choices(self, machine: Machine) -> dict[str, list[float]]:
        rows, most = self.objective.rows, max(row.threads for row in self.objective.rows)
        fewest = math.ceil(most / machine["cpu.threads_per_core"])
        cores = [max(machine["cpu.cores"], fewest)]
        cores += [count for count in (fewest, (fewest + most) // 2, most) if count >= FEWEST_CORES]
        choices: dict[str, list[float]] = {"cpu.prefetcher": [1, 0]}
        if any(row.memory == "pmem" for row in rows):
            channels = machine["bus.channels"]
            choices["pmem.dimms"] = [count for count in DIMMS if count <= channels]
            choices["pmem.power"] = [*POWERS]
            # Only the CPUs that keep a line after clwb can have their caches persist.
            if machine["cpu.clwb_keeps_line"]:
                choices["cpu.eadr"] = [0, 1]
        if any(row.memory == "dram" for row in rows):  # Optane alone hardly feels the bus.
            choices["bus.mts"] = _around(machine["bus.mts"], BUS_SPEEDS)
        choices = {key: [machine[key], *values] for key, values in choices.items()}
        choices["cpu.cores"] = cores
        if any(row.far for row in rows) and machine["cpu.sockets"] == 1:
            choices["cpu.sockets"] = [2]
        if self.loop_is_open:  # Its other values go in pairs.
            choices |= {key: [machine[key]] for key in LOOP_KEYS}
        return {
            key: [*dict.fromkeys(map(plain, values))]
            for key, values in choices.items()
            if key not in self.stated
        }


def _around(value: float, ladder: Collection[float]) -> list[float]:
    """The value, and then the next below and above it."""
    below, above = [each for each in ladder if each < value], [e for e in ladder if e > value]
    return [value, *sorted(below)[-1:], *sorted(above)[:1]]
