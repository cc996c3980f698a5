"""A label study's final labels, as gold cells of the dataset that its runs were on."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from db import datasets, people, runs
from db.rating.collected import Rater
from db.runs import PROBING, Run
from db.studies import Study
from disq_core.corpus.cells import STUDY, GoldCell
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.report.table import counted
from disq_core.studies.items import Item
from disq_workflows.access import User
from disq_workflows.runs.gold import Marks, change_marks
from disq_workflows.studies.labelled import answers_shown
from disq_workflows.studies.raters import model_raters
from disq_workflows.studies.reports import judged_now
from disq_workflows.studies.setup import list_studies

PairKey = tuple[str, str, str]
"""An id with its two sentences, as a corrected split gives the ids anew."""


@dataclass(frozen=True, kw_only=True)
class StudyGold:
    """The gold that a study's labels give now, and the `stored` gold that they gave before.

    `left_out` counts the items that give none, by the reason.
    """

    dataset: str
    dataset_id: int
    cells: Mapping[PairKey, list[GoldCell]]
    stored: Mapping[PairKey, list[GoldCell]]
    left_out: dict[str, int]

    @property
    def is_current(self) -> bool:
        """Whichever ids the pairs have in the versions."""
        now, before = (
            {(*key[1:], cell) for key, cells in gold.items() for cell in cells}
            for gold in (self.cells, self.stored)
        )
        return now == before

    @property
    def sentences(self) -> list[str]:
        cells = [cell for of_pair in self.cells.values() for cell in of_pair]
        holding = sum(cell.holds is True for cell in cells)
        sentences = [
            f"The labels give {counted(len(cells), 'gold cell')} in "
            f"{counted(len(self.cells), 'pair')} of {self.dataset}: the relation holds in "
            f"{holding:,}, and does not hold in {len(cells) - holding:,}."
        ]
        if by_models := sum(cell.model_labelled for cell in cells):
            sentences.append(f"Of these, {by_models:,} are model-labelled.")
        if self.left_out:
            reasons = (f"{counted(count, 'item')} {why}" for why, count in self.left_out.items())
            sentences.append(f"No gold comes from {'; '.join(reasons)}.")
        return sentences


def gives_gold(study: Study) -> bool:
    return bool(study.design.runs and study.contract.responses.link_holds)


def study_gold(user: User, study: Study) -> StudyGold:
    user.must_own()
    if not gives_gold(study):
        raise DisqError(
            f"{study.name} cannot give gold. That takes a label study that drew from runs, with "
            "Correct, Incorrect or Non-contextual among its labels."
        )
    name, source = re.sub(r"@\d+$", "", study.design.dataset or ""), STUDY + study.name
    responses, left_out = study.contract.responses, defaultdict[str, int](int)
    items = list(judged_now(user, study).values())
    votes: dict[tuple[PairKey, GoldCell], list[tuple[bool, bool]]] = defaultdict(list)
    with user.read(private=True) as connection:
        versions = [dataset.id for dataset in datasets.visible(connection, name=name)]
        if not versions:
            raise DisqError(f"The dataset {name}, from which {study.name} drew, has been deleted.")
        models = model_raters(connection, study)
        drawn = [run for run in runs.find(connection, job=PROBING) if run.id in study.run_ids]
        for judged in items:
            final = responses.outcome(judged)
            if final not in responses.link_holds:
                left_out["with no label yet" if final is None else f"whose label is {final}"] += 1
                continue
            item = judged.item
            key = (item.hidden["pair"], item.shown["sentence1"], item.shown["sentence2"])
            cell = _cell_of(connection, drawn, item)
            is_here = any(datasets.counterpart(connection, n, _pair(key)) for n in versions)
            if cell is None or not is_here:
                left_out["whose answer could not be placed in a cell"] += 1
                continue
            by_model = not models.isdisjoint(judged.responses)
            votes[key, cell].append((responses.link_holds[final], by_model))
        stored = {
            (pair.id, pair.sentence1, pair.sentence2): of_study
            for version in versions
            for pair in datasets.read_marked(connection, version)
            if (of_study := [GoldCell.of(m) for m in pair.marks if m["source"] == source])
        }
    cells = defaultdict(list)
    for (key, cell), cast in votes.items():
        lead = sum(1 if holds else -1 for holds, _ in cast)
        if lead == 0:
            left_out["whose cell was labelled both ways"] += len(cast)
            continue
        by_model = any(by_model for _, by_model in cast)
        cells[key].append(cell._replace(holds=lead > 0, source=source, model_labelled=by_model))
    return StudyGold(
        dataset=name,
        dataset_id=versions[0],
        cells=dict(cells),
        stored=stored,
        left_out=dict(left_out),
    )


def _pair(key: PairKey) -> Pair:
    return Pair(id=key[0], sentence1=key[1], sentence2=key[2])


def _cell_of(connection: Connection, drawn: list[Run], item: Item) -> GoldCell | None:
    """The cell that the item asks about. One that does not hold it is looked up in its runs."""
    if "cell" in item.hidden:
        return GoldCell.of(item.hidden["cell"]) if item.hidden["cell"] else None
    shown = (both for run in drawn for both in answers_shown(connection, run, item))
    return next(filter(None, (probed.gold_cell(answer) for probed, answer in shown)), None)


def make_gold(user: User, study: Study, *, withdraw: bool = False) -> StudyGold:
    """In place of any gold that this study gave before. To `withdraw` only takes that away."""
    gold, source = study_gold(user, study), STUDY + study.name
    if not (withdraw or gold.cells or gold.stored):
        raise DisqError(f"{study.name} has no label that can become gold. {gold.sentences[-1]}")
    given = {} if withdraw else dict(gold.cells)
    wanted = {key: list[GoldCell]() for key in gold.stored if key not in given} | given
    changes = [(_pair(key), partial(_replaced, source, cells)) for key, cells in wanted.items()]
    with user.write() as connection:
        change_marks(connection, gold.dataset, changes)
    return gold


def _replaced(source: str, cells: list[GoldCell], pair: Pair) -> Marks:
    return [
        *(mark for mark in pair.marks if mark["source"] != source),
        *map(GoldCell.record, cells),
    ]


def mark_model(user: User, rater: Rater, is_model: bool = True) -> None:
    """In every study. Their responses go on counting, and reports and gold say what they are."""
    with user.write() as connection:
        people.change(connection, rater.enrolment.person_id, is_model=is_model)
    for study in filter(gives_gold, list_studies(user)):
        # One whose dataset is gone has no gold.
        with suppress(DisqError):
            gold = study_gold(user, study)
            changes = [
                (_pair(key), partial(_credited, cells))
                for key, cells in gold.cells.items()
                if key in gold.stored and cells != gold.stored[key]
            ]
            if changes:
                with user.write() as connection:
                    change_marks(connection, gold.dataset, changes)


def _credited(cells: list[GoldCell], pair: Pair) -> Marks:
    """Its marks in their order, changed only in `model_labelled`, which these cells give."""
    marks = list(pair.marks)
    for cell in map(GoldCell.record, cells):
        for place, mark in enumerate(marks):
            if all(mark.get(key) == cell[key] for key in ("source", "span1", "span2", "relation")):
                marks[place] = {**mark, "model_labelled": cell["model_labelled"]}
    return marks
