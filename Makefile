PYTHON ?= python3
# The tests start many processes, and each would compile the whole service again.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
CLIENT_WITH_EXTRAS := ./client[pipecat,livekit]
# With conda-forge's Node, if the machine has none.
NPM := $(BIN)/python -m tests.client_ts.node npm --prefix client-ts --loglevel error

# uv is many times quicker than pip, but does not read pip's settings. So whoever has pointed pip
# at an index or a proxy gets pip.
define install
	@if $(BIN)/python -m pip config list | grep -Eq 'index|proxy'; then \
		$(BIN)/python -m pip install --quiet 'pip>=25.1' && \
		$(BIN)/python -m pip install --constraint constraints.txt $(1); \
	else \
		$(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python .venv \
			--constraint constraints.txt $(1); \
	fi
endef

.PHONY: demo test test-quick lint client-ts bench eval heads judge tagger chaos constraints

demo: .venv/service.stamp
	@$(BIN)/callmemory demo

test: .venv/dev.stamp
	$(BIN)/pytest --numprocesses 3 --dist loadfile

test-quick: .venv/dev.stamp
	$(BIN)/pytest --quick --numprocesses 2 --dist loadfile

lint: .venv/dev.stamp client-ts
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

# The TypeScript client, as a package in dist/. Its types are generated anew from the service's API.
client-ts: .venv/service.stamp client-ts/node_modules/.package-lock.json
	$(BIN)/python -c 'import json, gateway.app as app; print(json.dumps(app.Gateway().openapi()))' \
		> client-ts/openapi.json
	$(NPM) run build
	@mkdir -p dist
	$(NPM) pack ./client-ts --pack-destination dist

bench: .venv/dev.stamp
	$(BIN)/python -m benchmarks.speed

eval: .venv/dev.stamp
	$(BIN)/python -m benchmarks.quality $(DATA)

heads: .venv/dev.stamp
	$(BIN)/python -m training

judge: .venv/training.stamp
	$(BIN)/python -m training.judge

tagger: .venv/training.stamp
	$(BIN)/python -m training.tagger

chaos: .venv/dev.stamp
	$(BIN)/python -m tests.chaos

# Keeps the pins that still fit. `make constraints UPGRADE=1` moves them all to the newest.
constraints: | $(BIN)/uv
	echo uv | $(BIN)/uv pip compile - pyproject.toml client/pyproject.toml --all-extras --group dev \
		--universal --python-version 3.11 --no-header --no-annotate --quiet --system-certs \
		$(if $(UPGRADE),--upgrade) --output-file constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "callmemory needs Python 3.11 or later, and $(PYTHON) is not that." >&2; \
		echo "Name a newer one: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	@echo "Creating .venv"
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/service.stamp: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing callmemory into .venv"
	$(call install,--editable .)
	@touch $@

.venv/dev.stamp: pyproject.toml client/pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing callmemory, its client and the development tools into .venv"
	$(call install,--editable . --group dev --editable '$(CLIENT_WITH_EXTRAS)')
	@touch $@ .venv/service.stamp

.venv/training.stamp: .venv/dev.stamp
	@echo "Installing PyTorch and the other training tools into .venv"
	$(call install,--group training)
	@touch $@

client-ts/node_modules/.package-lock.json: client-ts/package-lock.json | .venv/service.stamp
	$(NPM) ci --ignore-scripts
	@touch $@
