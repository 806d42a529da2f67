from __future__ import annotations


def largest(numbers: list[int]) -> int | None:
    return max(numbers, default=None)


def sort_all(numbers: list[int]) -> None:
    numbers.sort()
