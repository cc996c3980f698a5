import csv
import json

import pytest

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.errors import DisqError
from disq_core.files.source import load_files

RAW = "Café news\nBecause it rained, the fête, sadly, ended."
RELS_HEADER = "doc\tunit1_txt\tunit2_txt\ts1_toks\ts2_toks\tdir\trel_type\torig_label\n"


def pipe(kind, sense, arg1, arg2, connective=""):
    fields = [""] * 34
    fields[0], fields[7], fields[8], fields[14], fields[20] = kind, connective, sense, arg1, arg2
    return "|".join(fields) + "\n"


def load(*paths):
    return read_corpus(load_files(paths), ReadOptions())


@pytest.mark.parametrize(
    ("raw", "arg1", "arg2"),
    [
        (RAW.encode("latin-1"), "29..37;46..51", "18..27"),
        (RAW.encode(), "29..37;46..51", "18..27"),
        (RAW.encode(), "30..39;48..53", "19..28"),
        (RAW.replace("\n", "\r\n").encode(), "29..37;46..51", "18..27"),
    ],
    ids=["latin-1 bytes", "utf-8 characters", "utf-8 bytes", "gained carriage returns"],
)
def test_pdtb_arguments_are_put_in_text_order(read, raw, arg1, arg2):
    gold = pipe("Explicit", "Contingency.Cause.Reason", arg1, arg2, "because")
    encoding = "latin-1" if raw == RAW.encode("latin-1") else None
    (pair,) = read({"wsj_0001": gold}, encoding, raw={"00/wsj_0001": raw}).pairs
    assert (pair.sentence1, pair.sentence2) == ("it rained", "the fête ended")
    assert (pair.sense, pair.doc) == ("Contingency.Cause.Result", "wsj_0001")
    assert pair.meta == {"relation_type": "explicit", "Conn": "because", "turned": True}


def test_conll16_relations_are_put_in_text_order(read):
    def relation(doc, arg1_start, sense, connective):
        return {
            "Arg1": {"CharacterSpanList": [[arg1_start, arg1_start + 6]], "RawText": "we ran"},
            "Arg2": {"CharacterSpanList": [[10, 19]], "RawText": "it rained"},
            "Connective": {"CharacterSpanList": [], "RawText": connective},
            "DocID": doc,
            "ID": 1,
            "Sense": sense,
            "Type": "Explicit" if connective else "EntRel",
        }

    senses = ["Contingency.Cause.Reason", "Temporal.Asynchronous.Succession"]
    relations = [relation("a", 0, senses[0], "as"), relation("b", 30, senses, "as")]
    relations.append(relation("c", 0, [], ""))
    corpus = read("\n".join(map(json.dumps, relations)))
    assert [(pair.id, pair.sentence1, pair.sense) for pair in corpus.pairs] == [
        ("a-1", "we ran", "Contingency.Cause.Reason"),
        ("b-1", "it rained", "Contingency.Cause.Result"),
        ("c-1", "we ran", "EntRel"),
    ]
    assert corpus.pairs[1].meta["other_senses"] == ["Temporal.Asynchronous.Precedence"]
    assert read(json.dumps(relations, indent=1)).pairs == corpus.pairs
    del relations[1]["Arg2"]["RawText"]
    with pytest.raises(DisqError, match="line 2: Arg2 needs its `RawText`"):
        read("\n".join(map(json.dumps, relations)))


def test_pdtb_finds_its_raw_text_in_the_same_zip(read, zipped):
    gold = pipe("EntRel", "", "0..9", "10..52")
    members = {"gold/a": gold, "raw/a": RAW, "raw/b": "Other text.", "__MACOSX/._a": b"\0\5"}
    (pair,) = read(zipped(members)).pairs
    assert (pair.sentence1, pair.sense) == ("Café news", "EntRel")


def test_pdtb_refuses_a_missing_or_different_raw_text(read):
    gold = pipe("Implicit", "Comparison.Contrast", "29..37", "18..27")
    with pytest.raises(DisqError, match="--raw"):
        read(gold)
    with pytest.raises(DisqError, match="do not fall on the words"):
        read(gold, raw={"data": "Something else."})


@pytest.mark.parametrize(
    ("unit1", "unit2", "label", "stored"),
    [
        ("Because it rained ,", "we left", "cause.reason", "Result"),
        ("We left", "because it rained", "cause.reason", "Reason"),
        ("But once it stopped ,", "we left", "asynchronous.succession", "Precedence"),
        ("Although it rained ,", "we left", "concession.arg1-as-denier", "Arg2-as-denier"),
        ("Although it rained ,", "we then left", "asynchronous.precedence", "Precedence"),
        ("To stay dry ,", "we left", "purpose.arg2-as-goal", "Arg1-as-goal"),
        ("To leave <*> is wise", "to stay dry", "purpose.arg2-as-goal", "Arg2-as-goal"),
    ],
)
def test_a_rels_sense_turns_when_its_subordinator_comes_first(read, unit1, unit2, label, stored):
    (pair,) = read(f"{RELS_HEADER}d\t{unit1}\t{unit2}\t1-9\t1-9\t1<2\texplicit\t{label}\n").pairs
    assert pair.sense.endswith(f".{stored}")
    assert "<*>" not in pair.sentence1


def test_a_rels_sense_between_sentences_never_turns(read):
    row = "d\tAs ever , we left .\tIt rained .\t1-6\t7-9\t1<2\timplicit\tcontingency.cause.reason\n"
    assert read(RELS_HEADER + row).pairs[0].sense == "Contingency.Cause.Reason"


def test_the_labels_of_other_frameworks_are_not_taken_for_senses(read):
    row = "d\tWe left\tas it rained\t1-5\t1-5\t1>2\texplicit\tresult\n"
    assert read(RELS_HEADER + row).pairs[0].sense == "result"


def test_disq_events_are_shared_between_salient_pairs(read):
    entry = {"Didx": 4, "arg1": "we ran and hid", "arg2": "it was raining", "Conn": ""}
    entry |= {"DR": "Contingency.Cause.Reason", "disctype": "implicit"}
    entry["events"] = [["we hid", "it raining"], ["we ran", "it raining"]]
    (pair,) = read(json.dumps({"4": entry})).pairs
    assert [(e.id, e.ranges) for e in pair.events] == [
        ("A1", ((0, 6),)),
        ("A2", ((0, 2), (11, 14))),
        ("B1", ((0, 2), (7, 14))),
    ]
    assert pair.salient == (("A2", "B1"), ("A1", "B1"))
    assert (pair.id, pair.meta) == ("4", {"Conn": "", "relation_type": "implicit"})


def test_the_published_corpora_import_whole(corpora):
    assert len(load(corpora / "gum/pairs.jsonl").pairs) == 748
    assert len(load(corpora / "gum/eng.pdtb.gum_dev.rels").pairs) == 354
    lines = sum(path.read_bytes().count(b"\n") for path in (corpora / "gum/pdtb/gold").iterdir())
    assert len(load(corpora / "gum/pdtb").pairs) == lines
    disq = load(corpora / "disq/dataset_TED.json").pairs
    assert (len(disq), sum(len(pair.salient) for pair in disq)) == (448, 698)


def tokens(ranges):
    bounds = [part.split("-") for part in ranges.split(",")]
    return {n for bound in bounds for n in range(int(bound[0]), int(bound[-1]) + 1)}


def test_rels_turn_where_gums_pipe_files_have_arg2_first(corpora):
    """The pipe files say, in their provenance field, which tokens are Arg1 and which Arg2."""
    path = corpora / "gum/eng.pdtb.gum_dev.rels"
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    outcomes = []
    for row, pair in zip(rows, load(path).pairs, strict=True):
        gold = corpora / "gum/pdtb/gold" / row["doc"]
        if not gold.exists() or row["orig_label"].count(".") < 2:
            continue
        units = tokens(row["unit1_toks"]), tokens(row["unit2_toks"])
        for fields in (line.split("|") for line in gold.read_text("utf-8").splitlines()):
            arg1, arg2 = map(tokens, fields[32].split(";")[-2:])
            in_order = arg1 <= units[0] and arg2 <= units[1]
            arg2_first = arg2 <= units[0] and arg1 <= units[1]
            if fields[8].lower() == row["orig_label"] and (in_order or arg2_first):
                outcomes.append(arg2_first == (pair.sense != fields[8]))
                break
    assert len(outcomes) > 30
    assert outcomes.count(False) <= 1
