# Needs only make and Python 3.11 or later with pip. Every target installs what it uses into $(VENV).
# FLAGS go to the target's own command, as in `make docs FLAGS=--quick`.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
RULESPEC := $(BIN)/rulespec
LOWEST ?= build/lowest
LOWEST_BIN := $(LOWEST)/$(notdir $(BIN))
BENCHMARKS ?= checking simulating odds books playing ui loading
LIBRARY_BOOKS := bunko pachisi printable craps tic_tac_toe pig shut_the_box yacht farkle goose

.PHONY: help demo test test-lowest lint bench house-rules prove-library mutants hangs generated docs vsix clean

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile | awk -F: '{ printf "make %-14s %s\n", $$1, $$2 }'

demo: $(VENV)/.installed ## Check two games, catch a flawed house rule, build both rulebooks
	@printf '\n== Bunko\n\n'
	$(RULESPEC) check bunko
	@printf '\n== Pachisi on one sheet of paper, with an ordinary die\n\n'
	$(RULESPEC) check printable
	@printf '\n== A house rule with a flaw: this check is meant to fail\n\n'
	$(RULESPEC) check tools/stay_seated.rules --only fresh_partners; test $$? -eq 1
	@printf '\n== The rulebooks\n\n'
	$(RULESPEC) book bunko -o build/demo/bunko --pdf
	$(RULESPEC) book printable -o build/demo/pachisi --pdf

test: $(VENV)/.installed-dev $(if $(shell command -v npm),node_modules/.installed) ## Run the tests on every core
	$(BIN)/pytest -n auto --dist worksteal $(FLAGS)

test-lowest: $(VENV)/.made ## Run the tests on the lowest version of each dependency that pyproject.toml allows
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'uv>=0.8'
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --python $(LOWEST) --resolution lowest-direct -r pyproject.toml --extra dev --editable .
	$(LOWEST_BIN)/pytest -n auto --dist worksteal $(FLAGS)

lint: $(VENV)/.installed-dev node_modules/.installed ## Check style, types and layers (needs Node.js 18 or later)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

bench: $(VENV)/.installed-dev ## Measure speed and memory, each beside its baseline
	@status=0; for name in $(BENCHMARKS); do \
		printf '\n== %s\n\n' $$name; $(BIN)/python benchmarks/$$name.py || status=1; \
	done; exit $$status

house-rules: $(VENV)/.installed ## Check house rules that are not in the library, from an empty cache
	$(BIN)/python benchmarks/house_rules.py $(FLAGS)

prove-library: $(VENV)/.installed ## Prove every game and house rule of the library and the examples
	$(RULESPEC) check rulespec/library examples $(FLAGS)

mutants: $(VENV)/.installed-dev ## Compare the prover with long testing on mutants of the games
	$(BIN)/python -m tools.mutate $(FLAGS)

hangs: $(VENV)/.installed-dev ## See that no change that makes a game hang is proved to end
	$(BIN)/python -m tools.hanging_mutants $(FLAGS)

generated: $(VENV)/.installed-dev ## Compare the prover with exhaustive search on 10,000 generated games
	$(BIN)/python -m tools.generated_games --games 10000 $(FLAGS)

docs: $(VENV)/.installed-dev ## Build the manual, with the rulebooks, in site/
	$(RULESPEC) book $(LIBRARY_BOOKS) $(wildcard examples/*.rules) -o build/rulebooks --pdf $(FLAGS)
	rm -rf docs/rulebooks
	cp -R build/rulebooks/site docs/rulebooks
	$(BIN)/mkdocs build --strict

vsix: ## Test and pack the VS Code extension (needs Node.js 20 or later)
	cd editors/vscode && npm install && npm test && npm run package

clean: ## Remove everything that these targets built, except the virtual environment
	rm -rf build dist site docs/rulebooks editors/vscode/dist editors/vscode/*.vsix

# Debian's Python cannot put pip into an environment until python3-venv is installed, but its own pip can.
$(VENV)/.made:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rulespec needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || { $(PYTHON) -m venv --without-pip $(VENV) && $(PYTHON) -m pip --python $(BIN)/python install --quiet pip; }
	@touch $@

$(VENV)/.installed: pyproject.toml $(VENV)/.made
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml $(VENV)/.made
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.installed

node_modules/.installed: package.json
	npm install --no-audit --no-fund --no-package-lock --loglevel error
	@touch $@
