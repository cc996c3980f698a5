"""An item for every two questions that one sentence answers."""

import random
from collections import defaultdict
from collections.abc import Collection
from itertools import combinations

from disq_core.dcqa.material import Material
from disq_core.studies.articles import draw_by_article
from disq_core.studies.items import Item, Sample


def draw_question_pairs(
    material: Material, *, size: int | None, seed: int, leave_out: Collection[str]
) -> Sample:
    by_sentence = defaultdict(list)
    for question in material.usable():
        if len(question.answers) == 1:
            by_sentence[question.article, question.answers[0]].append(question)
    items = []
    for (article, target), questions in by_sentence.items():
        for both in combinations(questions, 2):
            key = f"{both[0].id}+{both[1].id}"
            # Seeded by the pair alone, so that another study shows it in the same way.
            first, second = random.Random(key).sample(both, 2)
            items.append(
                Item(
                    key=key,
                    shown={"target": target, "questions": [first.text, second.text]},
                    hidden={"anchors": [first.anchor, second.anchor]}
                    | {"sentence": material.texts[article].sentences[target - 1]},
                    units={"documents": article, "sentences": f"{article}-{target}"},
                    group=article,
                    text_hash=material.hashes[article],
                    authors=material.authors(first, second),
                )
            )
    none = "no unused sentence that answers two questions"
    return draw_by_article(material, items, size=size, seed=seed, leave_out=leave_out, none=none)
