BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
export BUILD

.PHONY: all demo test test-build lint format benchmark install deb tarball clean

all:
	external_tools/install-dependencies build
	cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS)

demo: all
	$(BUILD)/bin/ccsflow demo --outdir $(BUILD)/demo

test-build:
	external_tools/install-dependencies build test
	cmake -S . -B $(BUILD) -G Ninja -DCCSFLOW_TESTS=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS)

test: test-build
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

lint:
	external_tools/install-dependencies build test lint
	.ci/lint

format:
	git ls-files -z '*.cpp' '*.hpp' '*.c' '*.h' | xargs -0 clang-format -i

benchmark: test-build
	external_tools/install-dependencies benchmark
	tests/benchmarks/run $(BUILD) $(ONLY)

install: all
	cmake --install $(BUILD) $(if $(PREFIX),--prefix $(PREFIX))

deb: all
	external_tools/install-dependencies package
	cd $(BUILD) && cpack

tarball: all
	external_tools/install-dependencies package
	packaging/make-tarball $(BUILD) $(BUILD)/ccsflow.tar.gz

clean:
	rm -rf $(BUILD)
