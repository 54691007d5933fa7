PYTHON ?= python3
VENV ?= .venv
MINUTES ?= 60
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
STORES := stores-en stores-de stores-ro stores-zh
# Generated messages refuse an older protobuf than their generator's, so this sets the floor in pyproject.toml.
PROTOC := grpcio-tools==1.68.0

.PHONY: demo test test-languages test-transformers test-frameworks fuzz lint protos dirt install $(STORES)

demo: $(INSTALLED)  ## Start a mesh on loopback, judge a few pairs and stop it.
	$(BIN)/python examples/demo.py

test: $(INSTALLED)
	$(MAKE) --jobs 2 $(STORES)
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

$(STORES): stores-%: $(INSTALLED)
	$(BIN)/lexmesh resources build --lang $*

test-transformers: $(VENV)-transformers/.installed  ## Run the tests of both engines where PyTorch is installed.
	cd tests/services/basic/neural && $(abspath $(VENV))-transformers/bin/python -m pytest --numprocesses 2 --dist loadfile \
		test_contract.py test_checkers.py test_tokens.py test_transformers.py

test-languages: $(INSTALLED)  ## Build the other packs' data and run their probes, and build English from nothing.
	$(BIN)/python -m pytest -m languages

test-frameworks: $(VENV)-frameworks/.installed  ## Check the objects and files of the real RAG libraries.
	$(VENV)-frameworks/bin/python -m pytest -p no:plugins -p no:deepeval integrations

fuzz: $(INSTALLED)  ## Fuzz the parsers with new texts, for about MINUTES of processor time.
	FUZZ_MINUTES=$(MINUTES) $(BIN)/python -m pytest tests/fuzz

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/check_patterns

protos:  ## Regenerate the messages after changing a contract.
	$(PYTHON) -m venv $(VENV)-protoc
	$(VENV)-protoc/bin/python -m pip install --quiet '$(PROTOC)'
	$(VENV)-protoc/bin/python -m grpc_tools.protoc -Iprotos --python_out=protos --pyi_out=protos \
		protos/lexmesh_protos/v1/*.proto

dirt:  ## Remake the shipped table of path rules, with no imports in the way. See docs/dirt.md.
	$(if $(WIKIPEDIA),,$(error Name the excerpt of Wikipedia, as in `make dirt WIKIPEDIA=FILE`))
	work=$$(mktemp -d) && trap 'rm -r "$$work"' EXIT && $(BIN)/python scripts/dirt_corpus.py "$$work/corpus" && \
		LEXMESH_HOME="$$work/home" $(BIN)/lexmesh resources mine "$$work/corpus" '$(WIKIPEDIA)' \
		--output resource_dbs/lexmesh_dbs/languages/en/dirt.tsv --replace

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

# It lies over the main environment, where spaCy would import PyTorch in every test, and tokenizers would be held back.
$(VENV)-transformers/.installed: $(INSTALLED) benchmarks/requirements-transformers.txt
	$(PYTHON) -m venv $(VENV)-transformers
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$($(VENV)-transformers/bin/python -c 'import site; print(site.getsitepackages()[0])')/main.pth"
	$(VENV)-transformers/bin/python -m pip install --no-compile --requirement benchmarks/requirements-transformers.txt
	touch $@

# In two steps, since these libraries hold back Click and huggingface-hub, which the rules judge does not need.
$(VENV)-frameworks/.installed: pyproject.toml integrations/requirements.txt
	$(PYTHON) -m venv $(VENV)-frameworks
	$(VENV)-frameworks/bin/python -m pip install --editable .
	$(VENV)-frameworks/bin/python -m pip install --requirement integrations/requirements.txt
	touch $@
