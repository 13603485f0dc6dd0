"""Export a Hugging Face classifier for tachy: python export_huggingface.py {intents|slots} MODEL FOLDER"""

import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification, AutoTokenizer

kind, source, folder = sys.argv[1:]
architecture = {"intents": AutoModelForSequenceClassification, "slots": AutoModelForTokenClassification}[kind]
model = architecture.from_pretrained(source, attn_implementation="eager").eval()
tokenizer = AutoTokenizer.from_pretrained(source)
model.config.save_pretrained(folder)
tokenizer.save_pretrained(folder)
torch.onnx.export(
    model,
    (tokenizer("xin chào các bạn", return_tensors="pt")["input_ids"],),
    Path(folder, "model.onnx"),
    input_names=["input_ids"],
    dynamic_axes={"input_ids": {1: "length"}},
    dynamo=False,
)
