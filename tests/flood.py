"""One model-written pair, with questions whose answers are plain."""

from dataclasses import replace

from disq_core.models.contract import Claim, Query

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
WHY = Query(
    question="Why did the town close the bridge?",
    sentence1="The town closed the bridge.",
    sentence2="Heavy rain had flooded the river on Monday.",
    answer_side=2,
)
WHEN = replace(WHY, question="When was the river flooded?")


def claim(statement):
    passage = f"{WHY.sentence1} {WHY.sentence2}"
    question = f"Is it true that {statement}? Answer yes or no."
    return Claim(passage=passage, statement=statement, preamble=f"{passage}\n\n", question=question)


CLAIMS = [
    claim(statement)
    for statement in ("the bridge was closed", "the bridge stayed open", "it rained", "it was dry")
]
