# The front door. Meson does the building; scripts/setup.sh installs what each goal needs.

# Tools and large test environments live outside the checkout, and are reused.
TORCHREADY_DEV_HOME ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/torchready-dev
export TORCHREADY_DEV_HOME
TOOLS := $(TORCHREADY_DEV_HOME)/tools/bin
PYTEST := $(TOOLS)/python -m pytest
# A file's tests share fixtures, so each file stays in one process. TEST_JOBS=0 uses only one.
TEST_JOBS ?= auto
PYTEST_PARALLEL := $(PYTEST) -n $(TEST_JOBS) --maxprocesses=8 --dist=loadfile --no-loadscope-reorder

PREFIX ?= /usr/local
DIST ?= dist

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all install demo test test-programs test-sanitize test-real test-slow bench lint format clean
.PHONY: test-gpu dist dist-windows dist-macos fuzz update-data docs snapshots

all: build/build.ninja
	@ninja -C build products

build/build.ninja:
	@scripts/setup.sh build
	meson setup build -Dwerror=true

# The executable, the C library, its header and its pkg-config file. Meson reads DESTDIR itself.
install: build/build.ninja
	meson configure build --prefix="$(abspath $(PREFIX))"
	@$(MAKE) all
	meson install -C build --no-rebuild

# The sdist and the portable wheels, of the last commit.
dist:
	@scripts/setup.sh build dist
	@python3 scripts/dist.py "$(DIST)" $(addprefix --cpu=,$(WHEEL_CPUS))

# One executable, and a wheel with it, of the working tree.
dist-windows dist-macos:
	@scripts/setup.sh build $(@:dist-%=%)
	@python3 -B scripts/dist_cross.py $(@:dist-%=%) "$(DIST)"

demo: all
	@scripts/demo.sh build/torchready

# All that CI's goals install, at once.
setup:
	@scripts/setup.sh build test real windows fuzz lint

test-programs: build/build.ninja
	@scripts/setup.sh build test
	@test -d build/tests || meson configure build -Dtests=true
	@ninja -C build

test: test-programs
	meson test -C build --print-errorlogs
	$(PYTEST_PARALLEL) tests/cli

# Records what is printed now as what tests/cli/test_snapshots.py expects.
snapshots: test-programs
	rm -rf tests/snapshots
	TORCHREADY_UPDATE_SNAPSHOTS=1 $(PYTEST) tests/cli/test_snapshots.py

# The sweep of every build in test_pick_like_check.py takes minutes here, and runs no other code.
# SKIP names more files to leave out, as in SKIP="op limits_*".
test-sanitize:
	@scripts/setup.sh build test
	@test -f build/sanitize/build.ninja || meson setup build/sanitize -Dwerror=true -Dtests=true \
		-Dbuildtype=debug -Db_sanitize=address,undefined -Db_lundef=false \
		-Dc_args=-fno-sanitize-recover=all
	@ninja -C build/sanitize
	meson test -C build/sanitize --print-errorlogs
	TORCHREADY_BUILD_DIR=build/sanitize $(PYTEST_PARALLEL) tests/cli \
		$(foreach name,pick_like_check $(SKIP),--ignore-glob='*/test_$(name).py')

# A short seeded run of each fuzzer. FUZZ_SECONDS=300 searches for that long, and ONLY picks one.
fuzz:
	@scripts/setup.sh build test fuzz
	@test -f build/fuzz/build.ninja || CC=clang-19 meson setup build/fuzz -Dtests=true \
		-Ddebug=true -Doptimization=1 -Db_sanitize=address,undefined -Db_lundef=false \
		-Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
	@ninja -C build/fuzz fuzzers
	TORCHREADY_BUILD_DIR=build/fuzz $(PYTEST) tests/fuzz --capture=no -k "$(ONLY)"

test-real: test-programs
	@scripts/setup.sh real windows
	$(PYTEST) tests/real

test-slow: test-programs test-sanitize
	@scripts/setup.sh real windows slow
	$(PYTEST_PARALLEL) --maxprocesses=2 --verbosity=1 --durations=20 tests/slow

# On a machine with an NVIDIA GPU. It installs nothing, and builds only what is missing.
# REHEARSE=1 does all but the launches, on the stand-in driver.
PYTHON ?= python3
EXECUTABLE ?= build/torchready
test-gpu: $(if $(REHEARSE),test-programs,$(if $(wildcard $(EXECUTABLE)),,all))
	@$(PYTHON) tests/gpu/kit.py $(EXECUTABLE) $(if $(REHEARSE),--rehearse=build/tests/standins)

bench: test-programs
	@scripts/setup.sh real bench
	PYTHONPATH=tests $(TOOLS)/python -m bench $(ONLY)

# Adds the sheets that the catalog lacks, from pip's index. PACKAGES="vllm jaxlib" picks some.
# RELEASES="2.15.0 2.16.0" also shows where the tables differ from those torch wheels.
update-data: all
	python3 -B scripts/update_catalog.py build/torchready data/catalog $(PACKAGES)
	$(if $(RELEASES),python3 -B scripts/update_data.py build/torchready data $(RELEASES))

# The pages that are made from the code.
docs: all
	python3 scripts/rule_reference.py build/torchready docs/reference/rules.md
	python3 scripts/error_reference.py data/error_messages.tsv docs/guide/errors.md
	python3 scripts/output_reference.py build/torchready docs/reference
	python3 scripts/picture.py build/torchready docs/check.svg

lint: test-programs
	@scripts/setup.sh lint windows
	@PATH="$(TOOLS):$$PATH" scripts/lint.sh $(FILES)

format:
	@scripts/setup.sh lint
	@PATH="$(TOOLS):$$PATH" scripts/lint.sh --format

clean:
	rm -rf build
