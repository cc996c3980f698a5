import pytest
from transformers import AutoTokenizer, RobertaConfig, RobertaForSequenceClassification

from disq_core.dcqa.question_types import TYPES, question_types
from disq_core.errors import DisqError
from disq_core.models.loading import QA_MODEL

# Model-written, after the definitions of the types.
EXAMPLES = {
    "Did the council approve the plan?": "verification",
    "Was the fire an accident or arson?": "disjunctive",
    "Who leads the union?": "concept",
    "When the mill closed, who paid the workers?": "concept",
    "How long will the repairs take?": "extent",
    "What are some other towns that flooded?": "example",
    "How does the new law differ from the old one?": "comparison",
    "Why did the ferry not sail?": "cause",
    "What caused the delay?": "cause",
    "What will happen if the dam fails?": "consequence",
    "How did the thieves get in?": "procedural",
    "What do residents think of the plan?": "judgmental",
}


def test_the_rules_find_each_of_the_ten_types():
    assert dict(zip(EXAMPLES, question_types(list(EXAMPLES)), strict=True)) == EXAMPLES
    assert set(EXAMPLES.values()) == set(TYPES)


def test_any_text_gets_a_type():
    assert set(question_types(["?", "...", "🚀", "why", "a\nb", "How"])) <= set(TYPES)


def classifier(folder, labels):
    """One that always gives the last label."""
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = RobertaConfig(**shape, intermediate_size=8, id2label=dict(enumerate(labels)))
    network = RobertaForSequenceClassification(config)
    network.classifier.out_proj.bias.data[-1] = 100
    network.save_pretrained(folder)
    AutoTokenizer.from_pretrained(QA_MODEL).save_pretrained(folder)
    return str(folder)


@pytest.mark.usefixtures("real_models")
def test_a_named_classifier_replaces_the_rules(tmp_path):
    folder = classifier(tmp_path, ["Cause", "EXTENT"])
    assert question_types(["Why?", "Who left?", "Why?"], folder) == ["extent"] * 3


@pytest.mark.usefixtures("real_models")
def test_a_classifier_of_something_else_is_refused(tmp_path):
    with pytest.raises(DisqError, match="has the label 'negative'"):
        question_types(["Why?"], classifier(tmp_path, ["negative", "positive"]))
    with pytest.raises(DisqError, match="not a classifier"):
        question_types(["Why?"], QA_MODEL)
