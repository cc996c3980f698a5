"""Numbers and lists inside a sentence."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def p_text(p: float | None) -> str:
    return "undefined" if p is None else "<0.001" if p < 0.0005 else f"{p:.3f}"


def some_of(names: Iterable[str]) -> str:
    """A few names for a message, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - 5:,} more" if len(distinct) > 5 else ""
    return ", ".join(distinct[:5]) + more
