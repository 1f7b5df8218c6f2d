"""Splits a script into lines and words."""

import enum
from collections import deque
from collections.abc import Mapping
from typing import TypeVar

from .formats import number
from .script import ScriptError, Tolerance

T = TypeVar("T")
E = TypeVar("E", bound=enum.Enum)


class Tokens:
    """The words of one line at a time, without comments."""

    def __init__(self, text: str) -> None:
        self._lines = text.splitlines()
        self._words: deque[str] = deque()
        self.line = 0

    def next_line(self) -> bool:
        """Moves to the next line that has words. The current one must be used up."""
        if self._words:
            raise ScriptError(f"unexpected `{self._words[0]}`")
        while not self._words and self.line < len(self._lines):
            self._words.extend(self._take_line().partition("#")[0].split())
            while self._words and self._words[-1] == "\\":
                self._words.pop()
                self._words.extend(self._take_line().partition("#")[0].split())
        return bool(self._words)

    def next_in_block(self) -> bool:
        """Moves to the next line of a block, or past its END and returns False."""
        if not self.next_line():
            raise ScriptError("END is missing")
        return not self.accept("END")

    def raw_lines_until(self, prefix: str) -> str:
        """The text before the next line that starts with `prefix`, comments included."""
        start = self.line
        while self.line < len(self._lines) and not self._lines[self.line].startswith(prefix):
            self.line += 1
        return "\n".join(self._lines[start:self.line]) + "\n"

    def peek(self) -> str:
        return self._words[0] if self._words else ""

    def word(self) -> str:
        if not self._words:
            raise ScriptError("the line ends too early")
        return self._words.popleft()

    def accept(self, word: str) -> bool:
        return self.peek() == word and bool(self.word())

    def after(self, keyword: str) -> "Tokens":
        if not self.accept(keyword):
            raise ScriptError(f"expected {keyword}, found `{self.peek()}`")
        return self

    def one_of(self, choices: Mapping[str, T], what: str) -> T:
        word = self.word()
        if word not in choices:
            raise ScriptError(f"unknown {what} `{word}`")
        return choices[word]

    def member_of(self, choices: type[E]) -> E:
        """An enumerator, in capitals or not."""
        names = {spell(member.name): member for member in choices
                 for spell in (str.lower, str.upper)}
        return self.one_of(names, choices.__name__.lower())

    def switch(self) -> bool:
        return self.one_of({"on": True, "off": False}, "switch")

    def real(self) -> float:
        return number(self.word())

    def integer(self) -> int:
        value = number(self.word())
        if not isinstance(value, int) or value < 0:
            raise ScriptError(f"expected a count, found `{value}`")
        return value

    def triple(self) -> tuple[int, int, int]:
        return self.integer(), self.integer(), self.integer()

    def tolerance(self) -> Tolerance:
        word = self.word()
        return Tolerance(number(word.removesuffix("%")), word.endswith("%") or self.accept("%"))

    def rest(self) -> list[str]:
        return [self.word() for _ in range(len(self._words))]

    def numbers(self) -> list[int | float]:
        """The rest of the line, which must not be empty."""
        return [number(word) for word in (self.word(), *self.rest())]

    def _take_line(self) -> str:
        self.line += 1
        return self._lines[self.line - 1] if self.line <= len(self._lines) else ""
