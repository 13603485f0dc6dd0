"""Export a Hugging Face classifier for tachy: python export_huggingface.py {intents|slots} MODEL FOLDER"""

import argparse
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification, AutoTokenizer

ARCHITECTURES = {"intents": AutoModelForSequenceClassification, "slots": AutoModelForTokenClassification}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kind", choices=ARCHITECTURES)
parser.add_argument("model", help="a model's folder, or its name on Hugging Face")
parser.add_argument("folder", type=Path, help="where to write the export")
arguments = parser.parse_args()
if arguments.folder.resolve() == Path(arguments.model).resolve():
    parser.error("the export would overwrite the model's own files; name another folder")

model = ARCHITECTURES[arguments.kind].from_pretrained(arguments.model, attn_implementation="eager").eval()
tokenizer = AutoTokenizer.from_pretrained(arguments.model)
model.config.save_pretrained(arguments.folder)
tokenizer.save_pretrained(arguments.folder)
torch.onnx.export(
    model,
    (tokenizer("xin chào các bạn", return_tensors="pt")["input_ids"],),
    arguments.folder / "model.onnx",
    input_names=["input_ids"],
    dynamic_axes={"input_ids": {1: "length"}},
    dynamo=False,
)
