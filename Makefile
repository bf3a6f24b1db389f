VERSION := $(shell cat .python-version)
FETCHED := $(CURDIR)/.python/$(VERSION)/bin/python
# Debian's Python may lack ensurepip, without which it makes no environment.
INSTALLED := $(shell python$(VERSION) -c "import ensurepip, sys; print(sys.executable)" 2>/dev/null)
PYTHON := $(or $(INSTALLED),$(FETCHED))
BIN := .venv/bin
DEMO := .bootie-demo.db

.PHONY: demo test setup fetch-python

setup: .venv/ready

.venv/ready: .python-version pyproject.toml scripts/install_pipeline.py
	@"$(PYTHON)" -c "" 2>/dev/null || $(MAKE) --no-print-directory fetch-python
	"$(PYTHON)" -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[cluster,excel,pdf,word,dev]"
	$(BIN)/python scripts/install_pipeline.py
	touch $@

# Inside this folder, pyenv's python3 would insist on the very version that is missing.
fetch-python:
	cd / && python3 -m venv --clear "$(CURDIR)/.python/fetcher"
	.python/fetcher/bin/python -m pip install --quiet py-rattler
	.python/fetcher/bin/python scripts/fetch_python.py $(VERSION) .python/$(VERSION)

# The demo runs on a file of its own, and keeps it only where there is no project yet.
demo: setup
	@rm -f $(DEMO)
	$(BIN)/bootie init --seeds people.txt --db $(DEMO)
	$(BIN)/bootie iterate -n 10 --db $(DEMO)
	$(BIN)/sqlite-utils $(DEMO) "select * from patterns limit 15" --table
	@if [ -e patterns.db ]; then \
		rm $(DEMO); \
		echo "patterns.db already exists, and has been left as it was."; \
	else \
		mv $(DEMO) patterns.db; \
		echo "This run is in patterns.db. Try: $(BIN)/bootie terms"; \
	fi

test: setup
	$(BIN)/python scripts/install_chromium.py
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4
