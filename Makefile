PYTHON ?= python3
KERNELS := setup.py $(wildcard mrem_ext/*.pyx mrem_ext/*.pxd mrem_ext/*.pxi src/mrem/*.pxd)

.PHONY: demo test lint annotate profile bench fuzz wheel-test

# Each command has its own environment, made on first use. A changed kernel is compiled again.
.venv-%/ready: pyproject.toml $(KERNELS)
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --editable ".$(EXTRAS)"
	touch $@

.venv-test/ready: EXTRAS = [test,lint]
.venv-bench/ready: EXTRAS = [bench]
.venv-fuzz/ready: EXTRAS = [fuzz]

demo: .venv-demo/ready
	.venv-demo/bin/mrem demo

test: .venv-test/ready
	.venv-test/bin/python -m pytest -q

lint: .venv-test/ready
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	PATH="$(CURDIR)/.venv-test/bin:$$PATH" cython-lint $(filter-out setup.py,$(KERNELS)) examples/*/*.pyx
	.venv-test/bin/mypy
	.venv-test/bin/lint-imports --no-cache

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

fuzz: .venv-fuzz/ready
	.venv-fuzz/bin/python .ci/fuzz.py -max_total_time=300 -max_len=300 -timeout=10

# Builds the sdist and, from it, a wheel with bounds checks and gcc's sanitizers. Tests it outside the checkout.
SANITIZED = LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
wheel-test: .venv-test/ready
	tmp=$$(mktemp -d) && trap 'rm -rf $$tmp' EXIT && \
	MREM_CHECKED=1 MREM_SANITIZE=1 .venv-test/bin/python -m build --outdir $$tmp > $$tmp/log && \
	$(PYTHON) -m venv $$tmp/venv && cd $$tmp && tar xf mrem-*.tar.gz && \
	venv/bin/python -m pip install --quiet "$$(echo mrem-*.whl)[test]" && \
	export $(SANITIZED) && venv/bin/mrem demo && \
	env -u MREM_DATA MREM_BASELINE=1 venv/bin/python -m pytest -q --capture=sys mrem-*/tests
