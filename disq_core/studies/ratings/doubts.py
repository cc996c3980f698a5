"""Signs that a grid of cells is not what it is taken for. Each ends in a question to the user."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import median, pvariance

from disq_core.errors import DisqError
from disq_core.files.headers import header_key
from disq_core.studies.label.labels import known_label
from disq_core.studies.ratings.scale import MISSING, as_number, spelling_of

Cells = Mapping[str, Sequence[str]]
"""By header."""
A_RATER = re.compile("rater|annotator|coder|worker|judge")
_A_QUESTION = re.compile(r"(q|question|item|stim|stimulus|trial|sentence)[\W_]*\d.*|.*\?", re.I)
_A_THING = re.compile("(batch|block|trial|round|condition|stimulus|sentence|list|index)(no|nr)?$")
_A_RESPONDENT = re.compile("participant|respondent|prolific|email|rater|annotator")


def check_wide(name: str, grid: Cells, key: str | None, names: Sequence[str] | None) -> None:
    """`key` heads the column of items, and `names` are its cells if that is only a guess."""
    if sum(bool(A_RATER.search(header_key(header))) for header in grid) > 1:
        return
    rows, (head, *_) = list(zip(*grid.values(), strict=True)), grid
    used = {text for row in rows for text in row}
    questions = 2 * sum(bool(_A_QUESTION.fullmatch(header)) for header in grid) > len(grid)
    lying = names and len(grid) > len(rows) and as_number(names[0]) is None
    if (key is None or names) and used >= set(grid):
        doubt = "its first row may be ratings, and no header", "--no-header"
    elif _may_count(grid, rows, used):
        doubt = "its cells may count raters", "--layout counts"
    elif questions or lying or _A_RESPONDENT.search(header_key(key or "")):
        doubt = "a row may be a rater, and a column an item", "--layout raters-in-rows"
    elif key is None and len(grid) == 3 and _crossed(rows):
        doubt = "its first two columns may be the item and the rater", "--layout long"
    elif key is None and len(rows) > 4 and _may_number(grid):
        doubt = f"{head!r} may number the items", f"--column item={head}"
    else:
        return
    raise DisqError(
        f"{name} can be read in two ways: {doubt[0]}. If so, say {doubt[1]}; if each column is a "
        "rater, --layout wide. The app has both choices."
    )


def _may_count(grid: Cells, rows: Sequence[Sequence[str]], used: set[str]) -> bool:
    """Counts have zeros, and one goes down as another goes up, as no raters' ratings do."""
    if not all(text.isdecimal() and len(text) < 9 for text in used - {""}):
        return False
    if all(map(known_label, grid)):
        return True
    numbers = [[int(text or 0) for text in row] for row in rows]
    sums = [sum(row) for row in numbers]
    if min(sums) < 2 or not (
        len(rows) > 2 and ("0" in used or ("" in used and len(set(sums)) == 1))
    ):
        return False
    apart = sum(pvariance(column) for column in zip(*numbers, strict=True))
    opposed = len(rows) > 5 and used - {"0", "1", ""} and 2 * pvariance(sums) < apart
    return len(set(sums)) == 1 or bool(opposed)


def _may_number(grid: Cells) -> bool:
    """The first column rises, or alone has each of 1, 2, 3… once, as shuffled items do."""
    first, *others = ([as_number(text) for text in own] for own in grid.values())
    whole = {number for number in first if number is not None and number.is_integer()}
    counting = set(range(1, len(first) + 1))
    ranks = any(set(own) == counting for own in others)
    return first == sorted(whole) or (whole == counting and not ranks)


def _crossed(rows: Sequence[Sequence[str]]) -> bool:
    """No two rows begin alike, though each value of the first two columns comes again."""
    again = all(min(Counter(row[n] for row in rows).values()) > 1 for n in (0, 1))
    return again and len({tuple(row[:2]) for row in rows}) == len(rows) > 5


def check_raters(name: str, grid: Cells) -> None:
    """Beside rater1 and rater2, a column of another name is more often no rater."""
    stems = {header: re.sub(r"\d+$", "#", header_key(header)) for header in grid}
    alike = Counter(stem for stem in stems.values() if stem.endswith("#"))
    raters = [h for h, stem in stems.items() if alike[stem] > 1 or A_RATER.search(stem)]
    others = [h for h in grid if _A_THING.match(header_key(h)) or (raters[1:] and h not in raters)]
    if others:
        raise DisqError(
            f"{name}: the column {others[0]!r} may be no rater. Leave it out with --ignore, or in "
            "the app. If it is one, name all the raters with --raters."
        )


def check_scale(name: str, grid: Cells, *, in_rows: bool) -> None:
    """A column of numbers that are far off the others' scale: an id, an age, a time."""
    found = {h: [as_number(t) for t in own if t.lower() not in MISSING] for h, own in grid.items()}
    columns = {
        h: [n for n in own if n is not None] for h, own in found.items() if own and None not in own
    }
    if len(columns) < 3:
        return
    low, high = median(map(min, columns.values())), median(map(max, columns.values()))
    for header, own in columns.items():
        span = max(high - low, 1)
        off = 3 * sum(not low - span <= n <= high + span for n in own) > len(own) > 3
        # Items that are measured, and not rated on a few steps, each have a range of their own.
        if off and (not in_rows or (span <= 10 and len(set(own)) > 2 * span and high <= 10)):
            kept = "" if in_rows else " If it is a rater, name all the raters with --raters."
            raise DisqError(
                f"{name}: the column {header!r} is far off the others' scale, so it may hold no "
                f"ratings. Leave it out with --ignore, or in the app.{kept}"
            )


def check_labels(name: str, grid: Cells, *, in_rows: bool) -> None:
    """A column of text or ids that passed for ratings would quietly ruin every figure."""
    used = {
        header: {spelling_of(text) for text in grid[header] if text.lower() not in MISSING}
        for header in grid
    }
    numbers = {h for h, own in used.items() if all(isinstance(label, float) for label in own)}
    columns_with = Counter(label for own in used.values() for label in own)
    for header, own in used.items():
        shared = any(columns_with[label] > 1 for label in own)
        # All the raters of one item may well choose a label that no other item gets.
        unanimous = in_rows and len(own) == 1
        on_scale = shared or unanimous or (header in numbers and len(numbers) > 1)
        if own and len(columns_with) > 2 and not on_scale:
            raise DisqError(
                f"{name}: the column {header!r} shares no label with the others, so it may hold "
                "no ratings. Leave it out with --ignore, or in the app."
            )
