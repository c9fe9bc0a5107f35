PYTHON ?= python3
KERNELS := setup.py $(wildcard mrem_ext/*.pyx mrem_ext/*.pxd mrem_ext/*.pxi src/mrem/*.pxd)

.PHONY: demo test lint annotate profile bench wheel-test

# Each command has its own environment, made on first use. A changed kernel is compiled again.
.venv-%/ready: pyproject.toml $(KERNELS)
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --editable ".$(EXTRAS)"
	touch $@

.venv-test/ready: EXTRAS = [test,lint]
.venv-bench/ready: EXTRAS = [bench]

demo: .venv-demo/ready
	.venv-demo/bin/mrem demo

test: .venv-test/ready
	.venv-test/bin/python -m pytest -q

lint: .venv-test/ready
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	PATH="$(CURDIR)/.venv-test/bin:$$PATH" cython-lint $(filter-out setup.py,$(KERNELS)) examples/*/*.pyx
	.venv-test/bin/mypy

annotate: .venv-test/ready
	.venv-test/bin/python .ci/hot_loops.py

# Installs a build with symbols, apart from the checkout's own. ARGS is an mrem command line.
ARGS ?= demo --target 1e9 --time 5
profile:
	$(PYTHON) -m venv .venv-profile
	MREM_PROFILE=1 .venv-profile/bin/python -m pip install --quiet py-spy .
	.venv-profile/bin/python -I benchmarks/profile.py $(ARGS)

bench: .venv-bench/ready
	.venv-bench/bin/python -m benchmarks $(SUITES)

# Builds the sdist and, from it, a wheel with bounds checks on. Tests that wheel outside the checkout.
wheel-test: .venv-test/ready
	tmp=$$(mktemp -d) && trap 'rm -rf $$tmp' EXIT && \
	MREM_CHECKED=1 .venv-test/bin/python -m build --outdir $$tmp > $$tmp/log && \
	$(PYTHON) -m venv $$tmp/venv && cd $$tmp && tar xf mrem-*.tar.gz && \
	venv/bin/python -m pip install --quiet "$$(echo mrem-*.whl)[test]" && \
	venv/bin/mrem demo && MREM_BASELINE=1 venv/bin/python -m pytest -q mrem-*/tests
