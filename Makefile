# Shortcuts over CMake. Only these install packages; CMake itself never does.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
TEST_FLAGS ?=
DEMO_DEVICE ?= $(shell nvidia-smi -L 2>/dev/null | grep -q ^GPU && echo cuda || echo cpu)
MAKEFLAGS += --no-print-directory

.PHONY: all configure demo test deb lint mnist-data bundle gpu-check

all: configure
	cmake --build $(BUILD) -j $(JOBS)

configure:
	@tools/install-packages.sh build
	cmake --preset release -B $(BUILD) $(CMAKE_FLAGS)

# It compiles for DEMO_DEVICE alone. The next `make` adds the rest to the same folder.
demo:
	@tools/install-packages.sh build demo
	cmake --preset release -B $(BUILD) $(CMAKE_FLAGS) -DWICK_DEMO_DEVICE=$(DEMO_DEVICE)
	cmake --build $(BUILD) -j $(JOBS) --target mnist
	$(BUILD)/examples/mnist --out $(BUILD)/demo \
	  --device $$(grep -qiE '^WICK_CUDA:BOOL=(ON|1|TRUE|YES)$$' $(BUILD)/CMakeCache.txt && echo $(DEMO_DEVICE) || echo cpu)

test: all
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure $(TEST_FLAGS)
	@test -n "$(WICK_TEST_DATA)" || echo "WICK_TEST_DATA is not set, so the tests that read reference data were skipped."

deb: BUILD = build-deb
deb:
	@tools/install-packages.sh build deb
	cmake --preset deb -B $(BUILD) $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS)
	cd $(BUILD) && cpack

lint:
	tools/lint.sh

mnist-data:
	@tools/install-packages.sh download
	tools/get-mnist.sh mnist-data

bundle:
	@tools/install-packages.sh build
	tools/make-bundle.sh bundle

gpu-check:
	tools/gpu-check.sh
