PYTHON ?= python3
MESSAGE ?= tim ve tau ddi Hue roi xem thoi tiet o do
DATA ?= ../shared/data
SEED ?= 0
RASA ?= $(CURDIR)/.venv-rasa/bin/rasa
MODELS := $(addprefix model-,spelling encoder nlu split)
BENCHMARKS := $(addprefix bench-,speed files load spelling split nlu fit dialogue llm)

.PHONY: demo test test-full test-rasa lint models bench $(MODELS) $(BENCHMARKS)
.PRECIOUS: .venv-%/ready

demo: .venv-demo/ready
	.venv-demo/bin/tachy parse "$(MESSAGE)"

test: .venv-test/ready
	.venv-test/bin/pytest -n auto --maxprocesses 4 --dist loadfile --ignore tests/full

# What needs torch, a downloaded encoder or Ray.
test-full: .venv-full/ready
	.venv-full/bin/pytest tests/full

# RECORD=1 also writes the replies that `make test` replays.
test-rasa: .venv-test/ready $(RASA)
	RASA="$(RASA)" .venv-test/bin/pytest tests/proxy/test_rasa*.py

lint: .venv-lint/ready
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	.venv-lint/bin/mypy --strict

models: $(MODELS)
$(MODELS): model-%: .venv-full/ready
	PYTHONPATH=models .venv-full/bin/python -m training $* "$(DATA)" --seed $(SEED) --work build/training

bench: $(BENCHMARKS)
$(BENCHMARKS): bench-%: .venv-bench/ready
	.venv-bench/bin/python tests/benchmarks/$*.py "$(DATA)"

# Rasa 3.6 needs Python 3.10, which uv finds or fetches.
$(CURDIR)/.venv-rasa/bin/rasa: | .venv-test/ready
	.venv-test/bin/python -m pip install --quiet uv
	.venv-test/bin/uv venv --quiet --clear --python $(or $(RASA_PYTHON),3.10) .venv-rasa
	.venv-test/bin/uv pip install --quiet --python .venv-rasa "rasa==3.6.*"

# Each job has a virtual environment of its own, with these extras.
EXTRAS_test := [test]
EXTRAS_full := [test,test-llm,train,ray]
EXTRAS_lint := [lint]
EXTRAS_bench := [bench]
.venv-%/ready: pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python -m pip install --quiet --editable ".$(EXTRAS_$*)"
	touch $@
