"""What the public interface gives on the first recorded database.

`python -m tests.releases.interface` records the calls that are not recorded yet. A recorded one is
never written again: it stands for what users' programs read.
"""

import contextlib
import csv
import io
import json
import re
import shlex
import tempfile
import zipfile
from pathlib import Path

import disq_core
from disq_cli.main import main
from tests.filled import ODD, odd
from tests.finders import tiny_encoder
from tests.judges import Scripted, served_judges
from tests.releases.snapshot import FOLDER, restore
from tests.tiny_models import tiny_masked

RECORDING = FOLDER / "interface.jsonl"

# In order, on one database. @word is the stored name `odd(word)`.
COMMANDS = """
datasets
stats @pairs
stats @questions@2
types @questions@2
jobs
summary 1
summary 2 --threshold 0.25 --to summary.zip
summary 1 --slice document
summary 3 --to summary.csv
summary 4 --to summary.tex
compare 1 2 --to board.zip
compare 2 1 --match-links --by contradiction --study @label --to board.csv
compare 1 2 --slice sense
compare 3 4 --to board.zip
compare 3 4 --by auc --to board.tex
export dataset @pairs --to pairs.csv
export dataset @pairs --events --to pairs.jsonl
export dataset @questions@2 --to questions.jsonl
export dataset @questions@2 --to questions.csv
export dataset @questions@2 --to questions.json
export articles @questions@2 --to articles.zip
export run 1 --to run.jsonl
export run 1 --to run.csv
export run 4 --to run.jsonl
export run 3 --to run.csv
export run 6 --to run.jsonl
export run 6 --to run.csv
study list
study progress @label
study adjudicate @label
study adjudicate @similarity
study adjudicate @answer
study report @label --to report.zip
study report @ask --to report.tex
study report @similarity --to report.html
study report @answer --to report.zip
export study @label --to responses.csv
export study @ask --to asked.jsonl
export study @ask --to asked.json
export study @similarity --to rated.csv
export study @answer --to answered.jsonl
export study @answer --to answered.json
export items @label --to items.csv
export items @ask --to items.jsonl
export items @similarity --to items.jsonl
export items @answer --to items.jsonl
export payments @label --to payments.csv
agreement responses.csv
import pairs.jsonl --name again
import questions.json --articles articles.zip --name asked
split @questions@2 @article split.txt
probe again --model quoter --endpoint SERVER --limit 2 --events 3 --seed 1
probe again --model reader --endpoint SERVER --probe true-false --paraphrases
probe again --model reader --endpoint SERVER --limit 1 --background
jobs --cancel 10
jobs --resume 10
answer @questions@2 --model next-sentence --ablations
answer @questions@2 --model next-sentence --cut 3 --background
import squad.json --name squad
build squad squad --name built
build eli5 eli5.jsonl --passages squad --name explained
train @questions@2 squad --base encoder --to finder --epochs 1 --hold-out 0.5
study create more --kind label --study @label --size 3 --spread flag --below 0.3
study create few --kind label --items items.csv --raters 3 --dry-run
study create asking --kind ask --dataset @questions@2 --sentences 3 --any-raters
study create alike --kind similarity --study @ask
study create answering --kind answer --dataset @questions@2 --no-gold --conditions full neither
export items more --to items.jsonl
export items asking --to items.jsonl
export items alike --to items.jsonl
export items answering --to items.jsonl
study invite more newcomer
study link @label
study link @label --revoke
study message more newcomer Welcome
study screen-out more newcomer
study admit more newcomer
study exclude more newcomer
study revoke more newcomer
study release @label @worker
study erase more newcomer
study adjudicate @answer @2 3
study add-model @label second labels.csv
export links @label --to links.csv
study close more
study reopen more
link
backup copy.db
delete study more
delete run 2
delete dataset again
import labelled.csv --name labelled
calibrate labelled --model masked --to readout.json
study judge @label --model labeller --endpoint SERVER
study items @label
study mark-model @label @a
link --co-author
study report @label --to judged.zip
reproduce judged.zip
study add-model @label second labels.csv --keep
study remove-model @label second
"""
_SQUAD = "Marie Curie moved to Paris in 1891. She studied physics there. Curie died in 1934."
_QUESTION = {"id": "1", "question": "When did Marie Curie die?"}
_QUESTION["answers"] = [{"text": "1934", "answer_start": _SQUAD.index("1934")}]
_INPUTS = {
    "split.txt": f"Line 1 {ODD}.\nLine 2 {ODD}.\nLine 3 {ODD}. Line 4 {ODD}.",
    "labels.csv": f"item,label\n{ODD} 1/B1/reason/1,Incorrect\n",
    "squad.json": json.dumps(
        {"data": [{"title": "Life", "paragraphs": [{"context": _SQUAD, "qas": [_QUESTION]}]}]}
    ),
    "labelled.csv": "sentence1,sentence2,votes,doc\n"
    + "".join(f"Rain fell {n}.,We left.,reason:{n % 3}; result:2,{n % 2}\n" for n in range(20)),
    "eli5.jsonl": json.dumps({"question": "When?", "answer": "Curie died in 1934."}),
}
# These differ from one call to the next, or with the machine. Only their keys are held.
_UNSTEADY = {
    "seconds", "seconds_left", "url", "prolific_url", "completion_code", "screened_out_code",
    "endpoint", "device", "revision", "version",
}  # fmt: skip
_TRAINED = {
    "value", "low", "high", "reason", "p", "binomial_p", "only_first", "only_second", "readout",
}  # fmt: skip


def outputs():
    """By call. It works in the current folder, which must be empty."""
    restore("0001", "disq.db")
    for name, text in _INPUTS.items():
        Path(name).write_text(text, encoding="utf-8")
    tiny_encoder("encoder")
    tiny_masked("masked")
    found = {}
    with served_judges() as server:
        for line in COMMANDS.strip().splitlines():
            value = _command(line.replace("SERVER", server.url))
            fits = line.startswith(("train ", "calibrate "))
            found[line] = _steady(value, _UNSTEADY | (_TRAINED if fits else set()))
    return json.loads(json.dumps(found | _python_api()))


def _command(line):
    args = [odd(word[1:]) if word.startswith("@") else word for word in shlex.split(line)]
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main([*args, "--db", "disq.db", "--json"]) == 0, line
    found = {"json": json.loads(out.getvalue())}
    exports = "--to" in args and args[0] != "calibrate"
    if exports and (path := Path(args[args.index("--to") + 1])).is_file():
        found["file"] = _content(path.name, path.read_bytes())
    return found


def _content(name, data):
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return {member: _content(member, archive.read(member)) for member in archive.namelist()}
    text = data.decode("utf-8-sig")
    if name.endswith(".csv"):
        rows = csv.DictReader(io.StringIO(text, newline=""))
        return [{column: _number(cell) for column, cell in row.items()} for row in rows]
    if name.endswith(".jsonl"):
        return [json.loads(line) for line in text.splitlines()]
    return json.loads(text) if name.endswith(".json") else text.splitlines()


def _number(cell):
    """So that its last digit may differ on another processor."""
    return float(cell) if re.fullmatch(r"-?\d+\.\d+(e-\d+)?", cell) else cell


def _steady(value, unsteady):
    if isinstance(value, dict):
        return {k: "…" if k in unsteady else _steady(v, unsteady) for k, v in value.items()}
    if isinstance(value, list):
        return [_steady(member, unsteady) for member in value]
    is_text = isinstance(value, str)
    return re.sub(r"DISQ Studio \d[\d.]*\d", "DISQ Studio", value) if is_text else value


class _Quoter:
    def answer(self, queries):
        return [
            disq_core.Reply(text=text[:9], start=0, end=9, strength=p, logit=10 * p - 5)
            for query in queries
            for text in [query.sentence1 if query.answer_side == 1 else query.sentence2]
            for p in [0.9 if query.question.startswith(("Why", "What changed")) else 0.2]
        ]


def _python_api():
    def frame(table):
        return json.loads(table.to_json(orient="split")) | {"types": list(map(str, table.dtypes))}

    pairs = disq_core.read_pairs("pairs.jsonl")
    found = {"Python: names": dict.fromkeys(disq_core.__all__, True)}
    judge = Scripted(lambda claim: "reason" in claim.question, mass=0.9)
    for name, results in {
        "open": disq_core.probe(pairs, _Quoter(), events=3, seed=1),
        "true-false": disq_core.probe(pairs, judge, probe="true-false", paraphrases=True),
    }.items():
        one = results[0]
        found[f"Python: {name}"] = {
            "summary": results.summary(),
            "to_frame": frame(results[:1].to_frame()),
            "figure": [trace.name for trace in results.figure().data],
            "events": frame(one.events()),
            "matrix": frame(one.matrix(relation="reason")),
            "flags": frame(one.flags(threshold=0.7)),
            "heatmap": type(one.figure()).__name__,
        }
    whole = disq_core.probe(pairs[:1], judge, probe="true-false", whole_matrix=True)[0]
    found["Python: whole matrix"] = {"matrix": frame(whole.matrix()), "flags": frame(whole.flags())}
    return found


def recorded():
    lines = RECORDING.read_text(encoding="utf-8").splitlines() if RECORDING.exists() else []
    return dict(map(json.loads, lines))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        known, new = recorded(), outputs()
    with RECORDING.open("a", encoding="utf-8") as out:
        for call in (call for call in new if call not in known):
            out.write(json.dumps([call, new[call]], ensure_ascii=False) + "\n")
