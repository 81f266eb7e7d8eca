"""Guesses what a user's benchmark does between two accesses, along with the hardware."""

from collections.abc import Sequence

from xpsim.engine.machine import Machine, parameters
from xpsim.studies.calibrate.bounds import Values, plain
from xpsim.studies.calibrate.hardware import Guess, Guesser

LOOP_KEYS = ("software.random", "software.strided")
LONG_LOOPS = (60, 150, 400)
"""Instructions for each access: about a call, a call into a library, and several of those."""


def short_loop() -> Values:
    """The loop that `sweep` runs on a shipped machine."""
    return {key: plain(parameters()[key].default) for key in LOOP_KEYS}


class LoopGuesser(Guesser):
    """A benchmark has one loop for all its patterns, so the two keys are a single departure."""

    def best(self, seen: Sequence[bool]) -> Guess:
        """Slow hardware passes for a long loop, so the loop is chosen again at the end."""
        return self._looped(super().best(seen), seen)

    def _refined(self, guess: Guess, siblings: Sequence[str], seen: Sequence[bool]) -> Guess:
        """A long loop passes for no prefetcher, slow DIMMs or little power, so it comes first."""
        guess = self._looped(guess, seen)
        # The DIMMs were counted without it, so their usual number gets a second chance.
        loop = {key: value for key, value in guess.departures.items() if key in LOOP_KEYS}
        guess = self._pick([guess, *(Guess(name, loop) for name in siblings)], seen)[1]
        return super()._refined(guess, siblings, seen)

    def _looped(self, guess: Guess, seen: Sequence[bool]) -> Guess:
        if self._loop_is_stated():
            return guess
        loops: list[Values] = [{}, short_loop()]
        loops += [dict.fromkeys(LOOP_KEYS, count) for count in LONG_LOOPS]
        return self._pick([Guess(guess.like, guess.departures | loop) for loop in loops], seen)[1]

    def _departures(self, guess: Guess) -> int:
        usual, values = self.values(Guess(guess.like)), self.values(guess)
        counted_twice = all(values.get(key) != usual.get(key) for key in LOOP_KEYS)
        return super()._departures(guess) - counted_twice

    def _choices(self, machine: Machine) -> dict[str, list[float]]:
        """Of the loop it has only the usual values, since the others go in pairs."""
        keys = () if self._loop_is_stated() else LOOP_KEYS
        return super()._choices(machine) | {key: [plain(machine[key])] for key in keys}

    def _loop_is_stated(self) -> bool:
        return any(key in self.stated for key in LOOP_KEYS)
