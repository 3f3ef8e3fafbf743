"""Models of the real ones' sizes with random weights, for machines that cannot download."""

import tokenizers
import torch
import transformers

from measure import WORK

ON_GPU = torch.cuda.is_available()
_SPECIAL = {"pad": "<pad>", "unk": "<unk>", "mask": "<mask>", "bos": "<s>", "eos": "</s>"}
_SIZES = {
    "google-bert/bert-base-uncased": lambda: transformers.BertForMaskedLM(
        transformers.BertConfig()
    ),
    "FacebookAI/roberta-base": lambda: transformers.RobertaForMaskedLM(
        transformers.RobertaConfig(pad_token_id=0)
    ),
    "google/flan-t5-large": lambda: transformers.T5ForConditionalGeneration(
        transformers.T5Config(
            d_model=1024,
            d_ff=2816,
            num_layers=24,
            num_heads=16,
            feed_forward_proj="gated-gelu",
            decoder_start_token_id=0,
        )
    ),
}


def tokenizer_for(texts: list[str], size: int = 16_000) -> transformers.PreTrainedTokenizerFast:
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    backend.normalizer = tokenizers.normalizers.Lowercase()
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size, special_tokens=[*_SPECIAL.values()], show_progress=False
    )
    backend.train_from_iterator(texts, trainer)
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>", "<s> $A </s> $B </s>", [("<s>", 3), ("</s>", 4)]
    )
    names = {f"{role}_token": token for role, token in _SPECIAL.items()}
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, cls_token="<s>", sep_token="</s>", **names
    )


def model_for_timing(name: str, texts: list[str]) -> str:
    """On a CPU the real model, and on a GPU the folder of its stand-in."""
    if not ON_GPU:
        return name
    folder = WORK / "stand-ins" / name
    torch.manual_seed(0)
    with torch.device("cuda"):
        _SIZES[name]().save_pretrained(folder)
    tokenizer_for([*texts, "Question: Options: Answer: (A)"]).save_pretrained(folder)
    return str(folder)
