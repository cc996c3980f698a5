"""Synthetic label studies of any size, shaped like a sample from two runs."""

import random
from typing import Any

from disq_core.corpus.sample import sample_pairs
from disq_core.probes.flags import FLAGS
from disq_core.probes.relations import RELATIONS
from disq_core.studies.items import Design, Item, Sample
from disq_core.studies.spec import StudySpec
from disq_workflows.access import User, local_owner
from disq_workflows.opening import open_database
from disq_workflows.records import Study
from disq_workflows.studies.raters import invite
from disq_workflows.studies.setup import open_study


def fresh_owner(location: str) -> User:
    return local_owner(open_database(location))


def token_for(owner: User, study: Study, name: str) -> str:
    return invite(owner, study, name)[1].rpartition("/")[2]


def large_study(owner: User, name: str, size: int, **settings: Any) -> Study:
    dice, pairs = random.Random(0), sample_pairs().pairs
    items = []
    for number in range(size):
        pair = pairs[number % len(pairs)]
        origin = {"model": dice.choice("ab"), "relation": dice.choice(list(RELATIONS))}
        flags = [flag for flag in FLAGS if dice.random() < 0.3]
        items.append(
            Item(
                key=str(number),
                shown={"sentence1": pair.sentence1, "sentence2": pair.sentence2}
                | {"question": f"Question {number}?", "answer": pair.sentence2[:20]}
                | {"side": 2, "start": 0, "end": 20},
                hidden={"origins": [{**origin, "link": True, "checked": True, "flags": flags}]},
                units={"documents": str(number // 40), "pairs": str(number // 4)},
                probability=dice.uniform(0.1, 1),
            )
        )
    runs = [
        {"id": 0, "name": model, "model": model, "revision": "", "dtype": "", "links_per_pair": 5.0}
        for model in "ab"
    ]
    design = {"seed": 0, "dataset": "synthetic", "runs": runs, "threshold": 0.5, "left_out": []}
    design |= {"spread": "relation", "drawn_pairs": size // 4, "shared_pairs": size // 4}
    request = StudySpec(kind="label", **settings)
    return open_study(
        owner, name, request, Sample(items=tuple(items), design=Design.model_validate(design))
    )
