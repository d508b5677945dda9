PYTHON ?= python3

.PHONY: run test slow machines bench docs

run: .venv/.installed
	@sh scripts/setup.sh run
	@command -v xrepro >/dev/null || echo 'To have the xrepro command in this shell, run: . .venv/bin/activate'
	.venv/bin/xrepro run $(ARGS)

test: .venv/.installed
	@sh scripts/setup.sh test
	.venv/bin/tox $(ARGS)

slow: .venv/.installed
	@sh scripts/setup.sh slow
	.venv/bin/tox -e slow $(ARGS)

machines: .venv/.installed
	@sh scripts/setup.sh machines
	.venv/bin/tox -e machines $(ARGS)

bench: .venv/.installed
	@sh scripts/setup.sh bench
	.venv/bin/tox -e bench -- $(ARGS)

docs: .venv/.installed
	.venv/bin/python scripts/command_reference.py >docs/commands.md

.venv/.installed: pyproject.toml constraints.txt
	@PYTHON='$(PYTHON)' sh scripts/setup.sh python
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint constraints.txt --editable . tox
	touch $@
