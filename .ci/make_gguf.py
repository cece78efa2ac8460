"""Write a SmolLM2 model as a GGUF file, which llama-server and Ollama load.

Usage: make_gguf.py OUTPUT [REPOSITORY]

With no repository it is the small test model, in Q8_0. Another keeps its BF16 weights, for llama-quantize.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

TEST_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]

Weights = NDArray[np.float32]


def describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def widen(bfloat16: bytes, shape: list[int]) -> Weights:
    """A bfloat16 is the upper half of a float32."""
    halves = np.frombuffer(bfloat16, dtype="<u2").astype(np.uint32)
    return np.left_shift(halves, 16, dtype=np.uint32).view(np.float32).reshape(shape)


def interleave(weights: Weights, heads: int) -> Weights:
    """The checkpoint rotates each head's two halves together; llama.cpp rotates neighbouring rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], kind: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    data = (folder / "model.safetensors").read_bytes()
    tensors = dict(safetensors.deserialize(data))  # type: ignore[no-untyped-call, unused-ignore]
    for name, tensor in sorted(tensors.items()):
        target = names.get_name(name, try_suffixes=[".weight"])
        if target is None or tensor["dtype"] != "BF16":
            sys.exit(f"unexpected tensor {name} of type {tensor['dtype']}")
        weights = widen(tensor["data"], tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            weights = interleave(weights, count)
        if weights.ndim == 1:
            writer.add_tensor(target, weights)
        else:
            stored = gguf.GGMLQuantizationType[kind]
            writer.add_tensor(target, gguf.quantize(weights, stored), raw_dtype=stored)


def main(output: Path, model: str = TEST_MODEL) -> None:
    kind = "Q8_0" if model == TEST_MODEL else "BF16"
    folder = Path(snapshot_download(model, allow_patterns=FILES))
    config = json.loads((folder / "config.json").read_bytes())
    partial = output.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_name(model)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{kind}"])
    describe_model(writer, config)
    describe_tokenizer(writer, folder)
    add_tensors(writer, folder, config, kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(output)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), *sys.argv[2:])
