from __future__ import annotations


def largest(numbers: list[int]) -> int | None:
    return max([0, *numbers])


def sort_all(numbers: list[int]) -> None:
    numbers.sort()
