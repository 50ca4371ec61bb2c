# The module must come out the same for everyone, so its compiler is pinned.
GO_VERSION := go1.26.8
WASM := guest/module/iceplan.wasm
# Inlining in these packages adds 40 KB to the gzipped module, and no speed that a benchmark shows.
NOT_INLINED := $(foreach p,commit fault inspect phrase tables,-gcflags=github.com/iceplan/iceplan/planner/internal/$(p)=-l)
# $(call build-wasm,FILE)
define build-wasm
	@mkdir -p .cache
	GOTOOLCHAIN=$(GO_VERSION) GOOS=wasip1 GOARCH=wasm GOWASM= GOFLAGS= \
		go build -buildmode=c-shared -trimpath -buildvcs=false $(NOT_INLINED) -ldflags='-w -buildid=' -o .cache/linked.wasm ./guest
	go run ./guest/internal/reloop .cache/linked.wasm $(1)
endef
# The tag leaves out the gRPC transport of Google's SDK, which we never use.
TAGS := disable_grpc_modules
# The linter runs vet. A second pass over the cloud SDKs would take minutes.
GO_TEST := go test -vet=off -tags $(TAGS)
LINT_VERSION := v2.15.0
LINT := .cache/golangci-lint-$(LINT_VERSION)/golangci-lint
NODE_MODULES := node_modules/.package-lock.json
RUNTIMES := js/test/runtimes/tools/node_modules/.package-lock.json
VIEWER_ASSETS := host/cmd/iceplan/internal/viewer/site
BUILD_VIEWER := NODE_ENV=production npx vite build js/viewer --mode served --logLevel warn

.PHONY: help build demo viewer viewer-assets check-viewer test wasm check-wasm without-reloop promises lint race conformance engines integration packages runtimes bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-15s %s\n", $$1, $$2 }' Makefile

build: ## Write bin/iceplan
	go build -tags $(TAGS) -ldflags='-s -w' -o bin/iceplan ./host/cmd/iceplan

# Without cgo, inlining and debug information, a first build is much quicker.
demo: ## Write bin/iceplan-lite, without cloud stores and SQL catalogs, and plan the sample table
	CGO_ENABLED=0 go build -tags lite -gcflags='all=-l -dwarf=false' -ldflags='-s -w' -o bin/iceplan-lite ./host/cmd/iceplan
	bin/iceplan-lite plan testdata/tables/sample --filter "ts >= '2024-01-20' AND region = 'eu' AND amount > 500"

viewer: $(NODE_MODULES) ## Serve the metadata viewer
	npm run viewer

viewer-assets: $(NODE_MODULES) ## Rebuild the viewer that iceplan view serves
	$(BUILD_VIEWER)

check-viewer: $(NODE_MODULES) ## Check that those files equal a rebuild
	$(BUILD_VIEWER) --outDir $(abspath .cache/rebuilt-viewer)
	@diff -rq .cache/rebuilt-viewer $(VIEWER_ASSETS) || { echo "$(VIEWER_ASSETS) is stale: run make viewer-assets"; exit 1; }

test: $(NODE_MODULES) ## Run the Go and JavaScript tests
	$(GO_TEST) ./...
	$(GO_TEST),lite -run Lite ./host/cmd/iceplan
	npm test

wasm: ## Rebuild the module from abi, planner and guest
	$(call build-wasm,$(WASM))

check-wasm: ## Check that the module equals a rebuild
	$(call build-wasm,.cache/rebuilt.wasm)
	@cmp .cache/rebuilt.wasm $(WASM) || { echo "$(WASM) is stale: run make wasm"; exit 1; }

without-reloop: check-wasm ## Run the shared cases on the module as Go links it, and report what reloop gains
	ICEPLAN_MODULE=$(abspath .cache/linked.wasm) $(GO_TEST) -count=1 -run TestCases ./conformance
	ICEPLAN_MODULE=$(abspath .cache/linked.wasm) $(GO_TEST) -run - -bench GainOverAnotherModule -benchtime 10x ./host

promises: build $(NODE_MODULES) ## Check that released names and hosts still work, and that long work can be canceled (needs Python)
	bindings/python/check run -m pytest -q -p no:cacheprovider conformance/releases conformance/module

lint: $(LINT) $(NODE_MODULES) ## Lint and type-check every language (needs Python)
	go mod tidy -diff
	$(LINT) run --build-tags $(TAGS),integration ./...
	GOOS=wasip1 GOARCH=wasm $(LINT) run ./guest
	cd bench && ../$(LINT) run ./... && $(GO_TEST) ./...
	@! go list -tags $(TAGS) -deps ./host/... | grep iceplan/planner || { echo "the host must reach the planner only through the module"; exit 1; }
	npm run lint
	bindings/python/check lint

# The packages that wrap a cloud SDK or a database are left out: those take minutes to compile.
race: ## Run the Go host's tests under the race detector
	$(GO_TEST) -race ./host ./host/internal/... ./host/storage ./host/catalog/rest ./examples/...

conformance: ## Compare with Java and PyIceberg on random tables (needs Java, Maven and Python)
	conformance/run

engines: build ## Plan and rewrite tables that Spark, ClickHouse and PyIceberg write (needs Java, Maven and Python)
	conformance/engines/run write
	conformance/engines/run check

packages: build $(NODE_MODULES) ## Test the Python package, the viewer and installs (needs Python, Java, Chromium and Firefox)
	bindings/python/check test
	bindings/python/check install
	npm run test:browser
	npm run test:install
	npm run test:java

runtimes: $(NODE_MODULES) $(RUNTIMES) ## Run the shared cases on Deno, Bun and workerd, and test bundles and types
	npm run test:runtimes

integration: $(NODE_MODULES) ## Test against real servers and Spark, on loopback (needs Java, Python, Chromium and micromamba)
	conformance/integration/run
	go test -vet=off -tags $(TAGS),integration -count=1 ./host/serve
	bindings/python/check spark

bench: $(NODE_MODULES) ## Race other planners; see bench/README.md for BENCH_FLAGS
	bench/run $(BENCH_FLAGS)

$(NODE_MODULES): package-lock.json
	npm ci --no-audit --no-fund

$(RUNTIMES): js/test/runtimes/tools/package-lock.json
	cd $(<D) && npm ci --no-audit --no-fund

$(LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
