# Each target sets up what it needs: .venv, and for some another .venv-*, Node and a browser.
PYTHON ?= python3
RECORDINGS ?= $(firstword $(wildcard ../shared/traces) benchmarks/recordings)
BASELINE ?= b6b58f3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python
NODE_PATH_FIRST := PATH="$(CURDIR)/.node/bin:$$PATH"
PYTEST := pytest --numprocesses auto --dist worksteal

# Other versions leave out the property tests, and these files, which try many combinations or very long streams.
HEAVY := test_promises test_every_format test_endings test_events test_messages test_verdict test_long_streams \
  test_stats core/test_parallel core/test_limits dialects/test_kinds dialects/test_cumulative \
  dialects/test_unknown_fields filters/test_secrets filters/test_tags mastra/test_parity
LIGHT_TESTS := pytest -m "every_version or not (slow or hypothesis)" $(HEAVY:%=--ignore tests/%.py)

# These judge by the real clock, so nothing else may run beside them.
TIMED := e2e/test_nginx.py e2e/test_backends.py

.PHONY: demo chat gradio streamlit terminal bot lint format docs bench pictures browser environments
.PHONY: test test-slow test-frameworks test-recipes test-all test-versions test-newest test-lowest test-products e2e

demo: .venv/.plain
	@$(BIN)/wordpace demo

chat: .venv/.chat examples/chat/dist/main.js
	$(BIN)/python examples/chat/app.py $(ARGS)

gradio: .venv/.ui
	$(BIN)/python examples/ui/gradio_chat.py

streamlit: .venv/.ui
	$(BIN)/streamlit run examples/ui/streamlit_chat.py

terminal: .venv/.ui
	$(BIN)/python examples/ui/terminal_chat.py

bot: .venv/.bot
	$(BIN)/python examples/ui/telegram_bot.py

test: .venv/.dev
	$(BIN)/$(PYTEST) -m "not slow"

test-slow: .venv/.dev
	$(BIN)/$(PYTEST) -m slow

test-frameworks: .venv-frameworks/.ready
	.venv-frameworks/bin/pytest e2e/frameworks --confcutdir e2e/frameworks

test-recipes: .venv-recipes/.ready
	.venv-recipes/bin/pytest e2e/recipes --confcutdir e2e/recipes

test-all: test test-slow test-frameworks test-recipes

test-versions: test-newest test-lowest

test-newest: .venv-newest/.ready
	.venv-newest/bin/$(LIGHT_TESTS)

test-lowest: .venv-lowest/.ready
	.venv-lowest/bin/$(LIGHT_TESTS) -W ignore::DeprecationWarning

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/deptry src
	$(BIN)/lint-imports --no-cache --no-logo

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/python -m tests.kit.cli_page > docs/cli.md

docs: .venv/.docs
	$(BIN)/zensical build --strict --clean

test-products: .venv/.dev .venv/.ui .venv/.docs .venv-model/.ready examples/chat/dist/main.js browser
	$(BIN)/pytest e2e $(addprefix --ignore ,e2e/frameworks e2e/recipes $(TIMED)) --timeout 900 --numprocesses 3 --dist loadgroup
	$(BIN)/pytest $(TIMED) --timeout 900

e2e: test-all test-products

bench: .venv/.dev .venv-frameworks/.ready .venv-recipes/.ready benchmarks/peers/node_modules/.ready
	@ls "$(RECORDINGS)"/*.jsonl >/dev/null || { echo "Name a folder of recordings: make bench RECORDINGS=folder"; exit 1; }
	@echo "The recordings are those in $(RECORDINGS)."
	$(BIN)/python -m benchmarks.pacing "$(RECORDINGS)"
	$(BIN)/python -m benchmarks.tuning "$(RECORDINGS)"
	$(NODE_PATH_FIRST) $(BIN)/python -m benchmarks.cpu
	.venv-frameworks/bin/python -m benchmarks.objects
	$(BIN)/python -m benchmarks.calls
	$(BIN)/python -m benchmarks.beside $(BASELINE) "$(RECORDINGS)"
	$(BIN)/python -m benchmarks.lanes "$(RECORDINGS)"
	$(BIN)/python -m benchmarks.load
	$(BIN)/python -m benchmarks.scaling
	$(NODE_PATH_FIRST) $(BIN)/python -m benchmarks.markdown "$(RECORDINGS)"
	$(BIN)/python -m benchmarks.text
	$(BIN)/python -m benchmarks.filters
	$(BIN)/python -m benchmarks.answers
	$(BIN)/python -m benchmarks.terminal
	.venv-recipes/bin/python -m benchmarks.voices "$(RECORDINGS)"
	$(BIN)/python -m benchmarks.stats
	$(BIN)/python -m benchmarks.chats
	$(BIN)/python -m benchmarks.proxy "$(RECORDINGS)"

pictures: .venv/.dev
	$(BIN)/python -m benchmarks.pictures "$(RECORDINGS)" docs/images

# With --jobs, these are built side by side.
environments: .venv-model/.ready .venv/.dev .venv-frameworks/.ready .venv-recipes/.ready .venv-lowest/.ready .venv-newest/.ready

.venv/.plain: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

# uv installs in seconds what takes pip minutes, and it can choose lowest versions.
.venv/.uv: .venv/.plain
	$(BIN)/pip install --quiet uv
	touch $@

.venv/.chat: .venv/.uv
	$(INSTALL) .venv --editable ".[agent]" --group chat-example
	touch $@

.venv/.bot: .venv/.uv
	$(INSTALL) .venv --group bot-example
	touch $@

.venv/.docs: .venv/.uv
	$(INSTALL) .venv --group docs
	touch $@

.venv/.ui: .venv/.uv
	$(INSTALL) .venv --compile-bytecode --group ui-examples
	touch $@

# Tests that start a process and wait on the real clock should not also wait for Python to compile it.
.venv/.dev: .venv/.uv
	$(INSTALL) .venv --compile-bytecode --editable ".[agent,icu,plot,proxy,record]" --group dev
	touch $@

.venv-frameworks/.ready: .venv/.uv
	$(PYTHON) -m venv --without-pip .venv-frameworks
	$(INSTALL) .venv-frameworks --editable . --group frameworks
	touch $@

.venv-recipes/.ready: .venv/.uv
	$(PYTHON) -m venv --without-pip .venv-recipes
	$(INSTALL) .venv-recipes --editable . --group recipes
	touch $@

# This one is left to pip, whose settings may name a CPU build of torch. uv does not read them.
.venv-model/.ready: .venv/.uv
	$(PYTHON) -m venv --without-pip .venv-model
	$(BIN)/pip --python .venv-model/bin/python install --quiet --no-compile --group model
	touch $@

.venv-newest/.ready: .venv/.uv
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv-newest" --channel conda-forge python
	$(INSTALL) .venv-newest --all-extras -r pyproject.toml --editable . --group dev
	touch $@

# The second install raises a version only where an SDK that the tests use insists.
.venv-lowest/.ready: .venv/.uv
	$(PYTHON) -m venv --without-pip --clear .venv-lowest
	$(INSTALL) .venv-lowest --all-extras -r pyproject.toml --resolution lowest-direct
	$(INSTALL) .venv-lowest --editable . --group dev
	touch $@

# The AI SDK wants Node 22. If the machine's is older, conda-forge has one.
.node/.ready:
	node -e 'process.exit(+(parseInt(process.versions.node) < 22))' \
	  || micromamba create --yes --quiet --prefix "$(CURDIR)/.node" --channel conda-forge "nodejs>=22" \
	  || { echo "Install Node 22 or newer, or micromamba."; exit 1; }
	mkdir -p .node && touch $@

%/node_modules/.ready: %/package-lock.json .node/.ready
	cd $* && $(NODE_PATH_FIRST) npm ci --no-audit --no-fund
	touch $@

examples/chat/dist/main.js: examples/chat/node_modules/.ready $(wildcard examples/chat/page/*)
	cd examples/chat && $(NODE_PATH_FIRST) npm run --silent build

browser: .venv/.dev
	command -v chromium-headless-shell || $(BIN)/playwright install --only-shell chromium

.SECONDARY:
