# Every target installs what it needs into .venv, or another .venv-*. Results go to out/.

PYTHON ?= python3
BIN := .venv/bin
TREEPRUNE := $(BIN)/treeprune
INSTALLED := .venv/.installed
INSTALLED_DEV := .venv/.installed-dev
BUILD_INPUTS := pyproject.toml $(wildcard treeprune/kernels/*.py treeprune/kernels/*.pxd)
EXPERIMENTS := watermelon loan regression titanic pessimistic
RELEASE_PYTHONS ?= python3.11 python3.12 python3.13 python3.14
OLDEST := .venv-oldest
BENCH := .venv-bench
BENCH_PYTHON ?= $(shell python3.12 -c '' 2>/dev/null && echo python3.12 || echo $(PYTHON))

.PHONY: demo install test test-spark test-oldest lint schema reference bundle check-release bench bench-fit clean
.PHONY: experiments $(EXPERIMENTS)

demo: $(INSTALLED)
	$(TREEPRUNE) grow sample_data/titanic.csv --target Survived --test-fraction 0.25 -o out/demo/full.json
	$(TREEPRUNE) prune out/demo/full.json -o out/demo/pruned.json
	$(TREEPRUNE) show out/demo/pruned.json
	$(call draw,demo,full pruned)

install: $(INSTALLED)

test: lint
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

# Spark needs Java 17 or later.
test-spark: $(INSTALLED_DEV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check pyspark
	TREEPRUNE_SPARK=1 $(BIN)/pytest -q tests/export/test_dialects.py

lint: $(INSTALLED_DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schema: $(INSTALLED)
	$(BIN)/python -c "import json, treeprune.tree.file as f; print(json.dumps(f.json_schema(), indent=2))" > docs/tree.schema.json

reference: $(INSTALLED)
	$(BIN)/python scripts/reference.py

bundle: $(INSTALLED)
	$(BIN)/python -X utf8 -c "from treeprune.export.python.bundle import bundled; print(*sum(bundled(['number', 'date', 'time', 'duration', 'category', 'table', 'descent']), []), sep='\n')" > tests/export/bundled.txt

check-release:
	$(PYTHON) scripts/check_release.py $(RELEASE_PYTHONS)

clean:
	rm -rf .venv $(OLDEST) $(BENCH) build dist out treeprune/kernels/*.c treeprune/kernels/*.so

# Installing

# A kernel that fails to compile runs interpreted, so its old module must not stay behind.
define install
	rm -f treeprune/kernels/*.so
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable $(1)
	$(TREEPRUNE) --version
	touch $@ $(INSTALLED)
endef

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(INSTALLED): $(BUILD_INPUTS) | $(BIN)/pip
	$(call install,.)

$(INSTALLED_DEV): $(BUILD_INPUTS) | $(BIN)/pip
	$(call install,'.[dev]')

# The tests at the lower bounds of the dependencies

test-oldest: $(OLDEST)/.installed $(INSTALLED)
	PYTHONPATH="$(CURDIR)" $(OLDEST)/bin/pytest -q -p no:cacheprovider tests/reading tests/data \
		tests/test_api.py tests/test_estimators.py tests/export/test_columns.py

# It holds only the dependencies. The source and its compiled kernels are those of this folder.
$(OLDEST)/.installed: pyproject.toml scripts/lower_bounds.py
	$(PYTHON) -m venv --clear $(OLDEST)
	$(PYTHON) scripts/lower_bounds.py > $(OLDEST)/requirements.txt
	$(OLDEST)/bin/python -m pip install --quiet --disable-pip-version-check \
		--requirement $(OLDEST)/requirements.txt duckdb hypothesis pytest resvg-py
	touch $@

# The benchmarks of docs/benchmarks.md

# They measure an installed copy. Of this folder, they and their child processes can import only
# benchmarks, through a link.
MEASURE := PYTHONSAFEPATH=1 PYTHONPATH="$(CURDIR)/$(BENCH)/path" $(BENCH)/bin/python -P

bench: $(BENCH)/.installed
	$(MEASURE) -m benchmarks.speed $(ARGS)

bench-fit: $(BENCH)/.installed
	$(MEASURE) -m benchmarks.accuracy $(SUITE) $(ARGS)

$(BENCH)/bin/pip:
	$(BENCH_PYTHON) -m venv $(BENCH)

$(BENCH)/.installed: $(BUILD_INPUTS) $(shell find treeprune -name '*.py') | $(BENCH)/bin/pip
	rm -rf build
	$(BENCH)/bin/python -m pip install --quiet --disable-pip-version-check '.[bench]'
	$(BENCH)/bin/treeprune --version | grep -F '(compiled'
	mkdir -p $(BENCH)/path
	ln -sfn ../../benchmarks $(BENCH)/path/benchmarks
	touch $@

# The experiments of docs/experiments.md

# $(call draw,FOLDER,TREES) draws each out/FOLDER/TREE.json as out/FOLDER/TREE.svg.
define draw
$(foreach tree,$(2),
	$(TREEPRUNE) export out/$(1)/$(tree).json --to svg -o out/$(1)/$(tree).svg)
endef

experiments: $(EXPERIMENTS)

$(EXPERIMENTS): $(INSTALLED)

watermelon:
	$(TREEPRUNE) grow -q -c configs/watermelon_gains.yaml -o out/$@/full.json
	$(TREEPRUNE) splits out/$@/full.json
	$(TREEPRUNE) grow -q -c configs/watermelon_gains.yaml sample_data/watermelon_2_missing.csv -o out/$@/gaps.json
	$(TREEPRUNE) splits out/$@/gaps.json
	$(TREEPRUNE) grow -q -c configs/watermelon_gains.yaml sample_data/watermelon_3.csv --features 色泽,根蒂,敲声,纹理,脐部,触感,密度,含糖率 -o out/$@/numbers.json
	$(TREEPRUNE) splits out/$@/numbers.json
	$(TREEPRUNE) grow -q -c configs/$@.yaml -o out/$@/unpruned.json
	$(TREEPRUNE) prune -q out/$@/unpruned.json --method pre --explain -o out/$@/pre.json
	$(TREEPRUNE) prune -q out/$@/unpruned.json --method rep --ties keep --explain -o out/$@/rep_keep.json
	$(TREEPRUNE) prune -q out/$@/unpruned.json --method rep -o out/$@/rep.json
	$(call draw,$@,full gaps numbers unpruned pre rep_keep rep)

loan:
	$(TREEPRUNE) grow -q -c configs/$@.yaml -o out/$@/unpruned.json
	$(TREEPRUNE) splits out/$@/unpruned.json
	$(TREEPRUNE) prune -q out/$@/unpruned.json --method pre -o out/$@/pre.json
	$(TREEPRUNE) prune -q out/$@/unpruned.json --method rep -o out/$@/rep.json
	$(TREEPRUNE) compare -q -c configs/$@.yaml sample_data/generated/loan_noise_10.csv --results out/$@/noise_10.csv
	$(TREEPRUNE) compare -q -c configs/$@.yaml sample_data/generated/loan_noise_20.csv --results out/$@/noise_20.csv
	$(TREEPRUNE) compare -q -c configs/$@.yaml sample_data/generated/loan_noise_30.csv --results out/$@/noise_30.csv
	$(call draw,$@,unpruned pre rep)

regression:
	$(TREEPRUNE) grow -q -c configs/$@.yaml -o out/$@/unpruned.json
	$(TREEPRUNE) grow -q -c configs/$@.yaml --prune rep -o out/$@/rep.json
	$(TREEPRUNE) grow -q -c configs/$@.yaml sample_data/generated/linear_noisy.csv -o out/$@/noisy_unpruned.json
	$(TREEPRUNE) grow -q -c configs/$@.yaml sample_data/generated/linear_noisy.csv --prune rep -o out/$@/noisy_rep.json
	$(call draw,$@,unpruned rep noisy_unpruned noisy_rep)

titanic:
	$(TREEPRUNE) grow -q -c configs/$@.yaml -o out/$@/unpruned.json
	$(TREEPRUNE) prune -q -c configs/$@.yaml out/$@/unpruned.json -o out/$@/pruned.json
	$(TREEPRUNE) compare -c configs/$@.yaml --results out/$@/methods.md -o out/$@/recommended.json
	$(call draw,$@,unpruned pruned recommended)

pessimistic:
	$(TREEPRUNE) grow -q -c configs/$@.yaml -o out/$@/unpruned.json
	$(TREEPRUNE) prune -q -c configs/$@.yaml out/$@/unpruned.json -o out/$@/pruned.json
	$(call draw,$@,unpruned pruned)
