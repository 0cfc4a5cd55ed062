# Each target sets up what it needs: .venv, and for some another .venv-*, Node and a browser.
PYTHON ?= python3
RECORDINGS ?= $(firstword $(wildcard ../shared/traces) benchmarks/recordings)
BASELINE ?= b6b58f3
BIN := .venv/bin
NODE_PATH_FIRST := PATH="$(CURDIR)/.node/bin:$$PATH"
QUICK_TESTS := pytest --numprocesses auto --dist worksteal -m "not slow"

.PHONY: demo chat gradio streamlit terminal bot test test-all test-versions lint format docs e2e bench pictures browser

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
	$(BIN)/$(QUICK_TESTS)

test-all: test .venv-frameworks/.ready .venv-recipes/.ready
	$(BIN)/pytest --numprocesses auto --dist worksteal -m slow
	.venv-frameworks/bin/pytest e2e/frameworks --confcutdir e2e/frameworks
	.venv-recipes/bin/pytest e2e/recipes --confcutdir e2e/recipes

test-versions: .venv-newest/.ready .venv-lowest/.ready
	.venv-newest/bin/$(QUICK_TESTS)
	.venv-lowest/bin/$(QUICK_TESTS) -W ignore::DeprecationWarning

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

e2e: test-all .venv/.ui .venv/.docs .venv-model/.ready examples/chat/dist/main.js browser
	$(BIN)/pytest e2e --ignore e2e/frameworks --ignore e2e/recipes --timeout 900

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

.venv/.plain: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.chat: .venv/.plain
	$(BIN)/pip install --quiet --editable ".[agent]" --group chat-example
	touch $@

.venv/.bot: .venv/.plain
	$(BIN)/pip install --quiet --group bot-example
	touch $@

.venv/.docs: .venv/.plain
	$(BIN)/pip install --quiet --group docs
	touch $@

.venv/.ui: .venv/.plain
	$(BIN)/pip install --quiet --group ui-examples
	touch $@

.venv/.dev: .venv/.plain
	$(BIN)/pip install --quiet --editable ".[agent,icu,plot,proxy,record]" --group dev
	touch $@

.venv-frameworks/.ready: .venv/.plain
	$(PYTHON) -m venv .venv-frameworks
	$(BIN)/pip --python .venv-frameworks/bin/python install --quiet --editable . --group frameworks
	touch $@

.venv-recipes/.ready: .venv/.plain
	$(PYTHON) -m venv .venv-recipes
	$(BIN)/pip --python .venv-recipes/bin/python install --quiet --editable . --group recipes
	touch $@

.venv-model/.ready: .venv/.plain
	$(PYTHON) -m venv .venv-model
	$(BIN)/pip --python .venv-model/bin/python install --quiet --group model
	touch $@

# pip cannot choose lowest versions, and uv can.
.venv/.uv: .venv/.plain
	$(BIN)/pip install --quiet uv
	touch $@

.venv-newest/.ready: .venv/.uv
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv-newest" --channel conda-forge python
	$(BIN)/uv pip install --quiet --python .venv-newest --all-extras -r pyproject.toml --editable . --group dev
	touch $@

# The second install raises a version only where an SDK that the tests use insists.
.venv-lowest/.ready: .venv/.uv
	$(PYTHON) -m venv --clear .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --all-extras -r pyproject.toml --resolution lowest-direct
	$(BIN)/uv pip install --quiet --python .venv-lowest --editable . --group dev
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
	command -v chromium || $(BIN)/playwright install chromium

.SECONDARY:
