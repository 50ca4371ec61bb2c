# The module must come out the same for everyone, so its compiler is pinned.
GO_VERSION := go1.26.8
WASM := guest/module/iceplan.wasm
BUILD_WASM := GOTOOLCHAIN=$(GO_VERSION) GOOS=wasip1 GOARCH=wasm GOWASM= GOFLAGS= \
	go build -buildmode=c-shared -trimpath -buildvcs=false -ldflags='-s -w -buildid='

.PHONY: build wasm

build: ## Write bin/iceplan
	go build -o bin/iceplan ./host/cmd/iceplan

wasm: ## Rebuild the module from abi, planner and guest
	mkdir -p .cache
	$(BUILD_WASM) -o .cache/iceplan.$$$$.wasm ./guest && mv .cache/iceplan.$$$$.wasm $(WASM)
