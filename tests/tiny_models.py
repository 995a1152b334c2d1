"""Small random models, which stand for each kind of architecture."""

SMALL = {"vocab_size": 300, "hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.3}
ATTENTION = {**SMALL, "num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 32}
ARCHITECTURES = {
    "llama": ATTENTION,
    "gemma2": {**ATTENTION, "head_dim": 8, "sliding_window": 24, "final_logit_softcapping": 2.0},
    "gpt2": {"vocab_size": 300, "n_embd": 32, "n_layer": 2, "n_head": 4, "initializer_range": 0.3},
    "mamba": {**SMALL, "state_size": 4},
    "t5": {"vocab_size": 300, "d_model": 32, "d_ff": 32, "num_layers": 2, "decoder_start_token_id": 0},
}
TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
    "{{ '<s>assistant\n' if add_generation_prompt }}"
)
ROWS = [
    {"question": "Which drug" + " is best" * n + "?", "options": ["Rest", "Ice", "Heat"][: 2 + n % 2], "answer": "B"}
    for n in range(7)
]


def byte_tokenizer(spaced="", template=None):
    """It has a token for each byte, and one for a space with each of the `spaced` letters."""
    import transformers
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    tokens = [
        "<pad>",
        "<s>",
        "</s>",
        *sorted(pre_tokenizers.ByteLevel.alphabet()),
        *(f"Ġ{letter}" for letter in spaced),
    ]
    backend = Tokenizer(models.BPE({token: n for n, token in enumerate(tokens)}, [("Ġ", letter) for letter in spaced]))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=template, **special)


def tiny_classifier(folder, labels, bias=None):
    """A DeBERTa model. With `bias`, those are its logits for every input."""
    import torch
    import transformers

    attention = {"relative_attention": True, "position_buckets": 32, "pos_att_type": ["p2c", "c2p"]}
    sizes = {**SMALL, "num_attention_heads": 4, "intermediate_size": 32, "pooler_hidden_size": 32}
    config = transformers.DebertaV2Config(**sizes, **attention, share_att_key=True, id2label=dict(enumerate(labels)))
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    if bias:
        model.classifier.weight.data.zero_()
        model.classifier.bias.data = torch.tensor(bias)
    model.save_pretrained(folder)
    byte_tokenizer().save_pretrained(folder)
    return folder


def tiny(kind, spaced="ABC", template=None, **settings):
    import torch
    import transformers

    tokenizer = byte_tokenizer(spaced, template)
    config = transformers.AutoConfig.for_model(kind, **ARCHITECTURES[kind], **settings, bos_token_id=1, eos_token_id=2)
    torch.manual_seed(0)
    auto = transformers.AutoModelForSeq2SeqLM if kind == "t5" else transformers.AutoModelForCausalLM
    model = auto.from_config(config).eval()
    model.save_pretrained("tiny")
    tokenizer.save_pretrained("tiny")
    return model, tokenizer
