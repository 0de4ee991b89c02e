PYTHON ?= python3
BIN := .venv/bin
# Many containers set this, and every process would then compile the project anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo demo-page install models test check

demo: install  ## Crawl a sample site on this machine, and leave a feed and a report
	$(BIN)/python -m demo

demo-page: install  ## Open the web page, with the sample site to crawl
	$(BIN)/python -m demo --serve

install: .venv/installed  ## Make .venv, with all that a crawl needs

models: .venv/installed-dev  ## Download the models that some tests use (1.5 GB); without them those are skipped
	$(BIN)/python -m tests.support.models

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto --dist worksteal

check: .venv/installed-dev  ## Lint all code, and check the source's types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "focused needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet -e '.[dev,mcp,nlp,parquet,postgres,render,scrapyd]'
	touch $@
