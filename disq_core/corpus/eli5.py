"""Questions with a written answer and no article, as in ELI5 (Fan et al. 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from disq_core.corpus.content import Content
from disq_core.corpus.corpus import SourceFile
from disq_core.corpus.intake import check_text
from disq_core.errors import DisqError

_LAYOUTS = (
    "Each record needs `question` and `answer`; or `input` and `output`, as in KILT; or `title` "
    "and `answers`, as in ELI5's own release."
)


@dataclass(frozen=True)
class Explained:
    question: str
    answer: str


def read_explained(files: Sequence[SourceFile]) -> list[Explained]:
    """Of several answers, the first is taken: both releases put the best-rated first."""
    found = []
    for content in map(Content, files):
        if not content.is_json:
            raise DisqError(f"{content.name}: this is not JSON or JSON Lines. {_LAYOUTS}")
        for record in content.records:
            try:
                if record.fault:
                    raise DisqError(record.fault)
                found.append(_explained(record.value))
            except DisqError as error:
                raise DisqError(f"{content.place(record.line)}: {error}. {_LAYOUTS}") from error
    if not found:
        raise DisqError(f"{files[0].name} holds no questions. {_LAYOUTS}")
    return found


def _explained(record: Any) -> Explained:
    match record:
        case (
            {"question": str(question), "answer": str(answer)}
            | {"input": str(question), "output": [{"answer": str(answer)}, *_]}
            | {"title": str(question), "answers": {"text": [str(answer), *_]}}
        ):
            question, answer = " ".join(question.split()), " ".join(answer.split())
            check_text("the question", question)
            if answer:
                return Explained(question, answer.encode(errors="replace").decode())
    raise DisqError("this is not a question with a written answer")
