PYTHON ?= python3
BIN := .venv/bin
DEMO := .bootie-demo.db

.PHONY: demo test setup

setup: .venv/ready

.venv/ready: pyproject.toml scripts/install_pipeline.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	$(BIN)/python scripts/install_pipeline.py
	touch $@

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
