"""Writes a small Llama with random weights to a folder, for transformers and as GGUF. It runs in SGLang's environment.

Each token is one character, and the model prefers lower-case letters. So a client can count an answer's tokens itself.
"""

import json
import string
import sys
from pathlib import Path

import gguf
import tokenizers
import torch
from safetensors.torch import save_file

WIDTH, HIDDEN, LAYERS, HEADS, CONTEXT = 512, 1536, 4, 8, 4096
SPECIAL = ["<unk>", "<s>", "</s>"]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
CHARACTERS = list("▁" + string.ascii_letters + string.digits + string.punctuation)
TOKENS = SPECIAL + BYTES + CHARACTERS
TEMPLATE = "{% for message in messages %}{{ message.content }}{% endfor %}"
LAYER = {
    "self_attn.q_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (WIDTH, WIDTH),
    "self_attn.v_proj": (WIDTH, WIDTH),
    "self_attn.o_proj": (WIDTH, WIDTH),
    "mlp.gate_proj": (HIDDEN, WIDTH),
    "mlp.up_proj": (HIDDEN, WIDTH),
    "mlp.down_proj": (WIDTH, HIDDEN),
}


def weights() -> dict[str, torch.Tensor]:
    torch.manual_seed(1)
    letters = torch.tensor([[len(token) == 1 and token.islower()] for token in TOKENS])
    tensors = {
        "model.embed_tokens.weight": torch.randn(len(TOKENS), WIDTH),
        "model.norm.weight": torch.ones(WIDTH),
        "lm_head.weight": torch.randn(len(TOKENS), WIDTH) * letters / 2,
    }
    for layer in range(LAYERS):
        for name, shape in LAYER.items():
            tensors[f"model.layers.{layer}.{name}.weight"] = torch.randn(shape) / 50
        for name in ("input_layernorm", "post_attention_layernorm"):
            tensors[f"model.layers.{layer}.{name}.weight"] = torch.ones(WIDTH)
    return tensors


def write_for_transformers(folder: Path, tensors: dict[str, torch.Tensor]) -> None:
    save_file({name: tensor.bfloat16() for name, tensor in tensors.items()}, folder / "model.safetensors")
    # GGUF needs a token for each byte. Here each stands for a character, so that decoding and encoding agree.
    spelt = {"▁": " ", **{token: chr(0x4E00 + byte) for byte, token in enumerate(BYTES)}}
    vocabulary = {spelt.get(token, token): number for number, token in enumerate(TOKENS)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="<unk>"))
    tokenizer.decoder = tokenizers.decoders.Fuse()
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.save(str(folder / "tokenizer.json"))
    files = {
        "tokenizer_config.json": {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "unk_token": "<unk>",
            "bos_token": "<s>",
            "eos_token": "</s>",
            "chat_template": TEMPLATE,
        },
        "config.json": {
            "architectures": ["LlamaForCausalLM"],
            "model_type": "llama",
            "hidden_size": WIDTH,
            "intermediate_size": HIDDEN,
            "num_hidden_layers": LAYERS,
            "num_attention_heads": HEADS,
            "vocab_size": len(TOKENS),
            "max_position_embeddings": CONTEXT,
            "bos_token_id": 1,
            "eos_token_id": 2,
            "dtype": "bfloat16",
        },
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))


def write_gguf(path: Path, tensors: dict[str, torch.Tensor]) -> None:
    out = gguf.GGUFWriter(path, "llama")
    out.add_name("tiny")
    out.add_context_length(CONTEXT)
    out.add_embedding_length(WIDTH)
    out.add_feed_forward_length(HIDDEN)
    out.add_block_count(LAYERS)
    out.add_head_count(HEADS)
    out.add_head_count_kv(HEADS)
    out.add_layer_norm_rms_eps(1e-6)
    out.add_tokenizer_model("llama")
    out.add_token_list(TOKENS)
    out.add_token_scores([0.0] * len(TOKENS))
    kind = gguf.TokenType
    out.add_token_types([kind.UNKNOWN] + [kind.CONTROL] * 2 + [kind.BYTE] * 256 + [kind.NORMAL] * len(CHARACTERS))
    out.add_add_bos_token(False)
    out.add_add_space_prefix(False)
    out.add_chat_template(TEMPLATE)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, LAYERS)
    for name, tensor in tensors.items():
        out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor.numpy())
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir(parents=True, exist_ok=True)
    write_for_transformers(target, weights())
    write_gguf(target / "tiny.gguf", weights())
