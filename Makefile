PYTHON ?= python3
MESSAGE ?= tim ve tau ddi Hue roi xem thoi tiet o do
DATA ?= ../shared/data
SEED ?= 0

.PHONY: demo test lint models model-spelling model-split model-nlu
.PRECIOUS: .venv-%/ready

demo: .venv-demo/ready
	.venv-demo/bin/tachy parse "$(MESSAGE)"

test: .venv-test/ready
	.venv-test/bin/pytest

lint: .venv-lint/ready
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	.venv-lint/bin/mypy --strict

models: model-spelling model-split model-nlu

model-spelling model-split model-nlu: model-%: .venv-train/ready
	PYTHONPATH=models .venv-train/bin/python -m training $* "$(DATA)" --seed $(SEED) --work build/training

# Each job has a virtual environment of its own, with the extra of the same name.
.venv-%/ready: pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python -m pip install --quiet --editable ".$(if $(filter demo,$*),,[$*])"
	touch $@
