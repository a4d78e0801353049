# Each target does its own set-up. PYTHON=/path/to/python chooses the interpreter.
BIN := .venv/bin
BIOME := @biomejs/biome@2.6.12

.PHONY: run test lint pins

run: .venv/.installed
	$(BIN)/noticeable run $(ARGS)

test: .venv/.installed-dev
	sh scripts/ensure-browser.sh
	sh scripts/ensure-jpeg-xt.sh
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@command -v npx >/dev/null || { echo "Biome needs Node.js with npm. Install them and try again." >&2; exit 1; }
	npx --yes $(BIOME) ci .

# Needs uv. One file pins every supported Python version and platform.
pins:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)

.venv/.created:
	PYTHON="$(PYTHON)" sh scripts/create-venv.sh
	touch $@

.venv/.installed: .venv/.created pyproject.toml constraints.txt
	@echo "Installing the pinned dependencies into .venv"
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.created pyproject.toml constraints.txt
	@echo "Installing the pinned dependencies into .venv"
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed
