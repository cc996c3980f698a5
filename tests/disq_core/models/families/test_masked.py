import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from disq_core.models.contract import Gap, Refusal
from disq_core.models.loading import load_model
from tests.tiny_models import tiny_masked

GAPS = [
    Gap(before="rain fell .", after=", we left .", marks=((5, 9), (13, 20))),
    Gap(before="rain " * 9, after=", we ."),
]
KINDS = {
    "bert": {},
    "roberta": {},
    "electra": {},
    "deberta-v2": {},
    "distilbert": {"hidden_dim": 48},
    "modernbert": {"cls_token_id": 1, "sep_token_id": 2},
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_batch_gives_what_one_plain_call_a_gap_does(kind, tmp_path):
    folder = tiny_masked(tmp_path, kind, ["rain", "fell", "we", "left"], **KINDS[kind])
    network = AutoModelForMaskedLM.from_pretrained(folder)
    tokenizer, words = AutoTokenizer.from_pretrained(folder), ["So", "However"]
    for gap, found in zip(GAPS, load_model(folder).fill(GAPS, words), strict=True):
        ids = tokenizer(f"{gap.before} <mask>{gap.after}")["input_ids"]
        with torch.no_grad():
            output = network(torch.tensor([ids]), output_hidden_states=True)
        at = ids.index(tokenizer.mask_token_id)
        chances = output.logits[0, at].log_softmax(-1)[tokenizer.convert_tokens_to_ids(words)]
        np.testing.assert_allclose(found.words, chances, atol=1e-3)
        np.testing.assert_allclose(found.state, output.hidden_states[2][0, at], atol=1e-3)
        if gap.marks:
            states = output.hidden_states[2][0]
            fell, we_left = states[at - 2], states[at + 2 : at + 4].mean(dim=0)
            np.testing.assert_allclose(found.marked, torch.stack([fell, we_left]), atol=1e-3)


def test_a_mask_in_the_text_stays_text_and_a_long_text_is_refused_alone(tmp_path):
    model = load_model(tiny_masked(tmp_path, words=["mask"]))
    gaps = [Gap(before=text, after=".") for text in ("<mask>", "< mask >", "mask " * 300)]
    typed, spelled, long = model.fill(gaps, ["So"])
    np.testing.assert_allclose(typed.state, spelled.state, atol=1e-5)
    assert isinstance(long, Refusal) and "304 tokens" in long.reason
