PYTHON ?= python$(file <.python-version)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
READY := .venv/ready

.PHONY: setup repro test test-oldest lint bench bench-scale gpu

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

repro: $(READY)
	.venv/bin/dvc repro

test: $(READY)
	.venv/bin/pytest --numprocesses 2 --dist worksteal

test-oldest: $(READY)
	.venv/bin/uv venv --clear --seed --python .venv/bin/python .venv/oldest
	.venv/bin/uv pip install --python .venv/oldest --resolution lowest-direct --editable .
	.venv/bin/uv pip install --python .venv/oldest --editable '.[dev]'
	.venv/oldest/bin/pytest --numprocesses 2 --dist worksteal

lint: $(READY)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: $(READY)
	.venv/bin/python -m benchmarks.run

gpu: $(READY)
	.venv/bin/python -c 'import torch; torch.cuda.init()'
	.venv/bin/pytest -m gpu
	.venv/bin/python -m benchmarks.run train embed dvg_train dvg_sample

bench-scale: $(READY)
	.venv/bin/python -m benchmarks.scale
