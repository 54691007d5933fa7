PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
PROTOS_OUT ?= protos

.PHONY: demo test lint protos install

demo: $(INSTALLED)  ## Start a mesh on loopback, judge a few pairs and stop it.
	$(BIN)/python examples/demo.py

test: $(INSTALLED)
	for language in en ro zh; do $(BIN)/lexmesh resources build --lang $$language || exit; done
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

protos: $(INSTALLED)  ## Regenerate the messages after changing a contract.
	$(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$(PROTOS_OUT) --pyi_out=$(PROTOS_OUT) \
		protos/lexmesh_protos/v1/*.proto

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
