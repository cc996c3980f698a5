"""A tiny Llama, trained here for a moment to think before it answers.

Its thought leans the other way than its verdict, which is yes just if the prompt has "rain".
"""

import random

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import PreTrainedTokenizerFast

from tests.tiny_models import tiny_network

_TURN = "<|im_start|>user\n{{ messages[0].content }}<|im_end|>\n<|im_start|>assistant\n"
THOUGHTS = {True: "No, wait. It is wet.", False: "Yes, wait. It is dry."}
PROMPTS = {"Is there rain today?": True, "Is there sun today?": False}


def reply(wet):
    return f"{THOUGHTS[wet]}\n</think>\n\nThe answer is {'yes' if wet else 'no'}.<|im_end|>"


def train_thinker(folder):
    """Its template opens the thought, as R1's does. It also opens one unasked."""
    others = {"Is water wet? Answer yes or no.": True}
    turns = [
        _TURN.replace("{{ messages[0].content }}", prompt) + "<think>\n" + reply(wet)
        for prompt, wet in (PROMPTS | others).items()
    ]
    learner, special = ByteLevelBPETokenizer(), ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    learner.train_from_iterator(turns, 400, 1, show_progress=False, special_tokens=special)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=learner._tokenizer,
        eos_token="<|im_end|>",
        chat_template=_TURN + "{{ '<think>\\n' }}",
    )
    network = tiny_network(
        "llama",
        vocab_size=len(tokenizer),
        initializer_range=0.05,
        head_dim=16,
        hidden_size=64,
        max_position_embeddings=2048,
    )
    optimiser, rows = torch.optim.Adam(network.parameters(), 5e-3), tokenizer(turns)["input_ids"]
    for row in random.Random(0).choices(rows, k=300):
        tokens = torch.tensor([row])
        network(tokens, labels=tokens).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    tokenizer.save_pretrained(folder)
    network.save_pretrained(folder)
    return str(folder)
