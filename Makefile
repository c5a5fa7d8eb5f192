PREFIX ?= $(HOME)/.local
GOLANGCI_VERSION := v2.15.0

WASM := GOOS=js GOARCH=wasm
RELEASE := -trimpath -ldflags='-s -w'
GOLANGCI := bin/tools/$(GOLANGCI_VERSION)/golangci-lint
# The packages that are compiled for the browser.
PORTABLE = $(shell go list ./app/... | grep -v -e /app/native/ -e /app/tui | sed "s|.*/awv/|./|") ./wasm/...
# The module of the browser tests and the benchmark.
E2E := web/e2e

.PHONY: run build page site install dist test test-wasm test-race test-firefox test-webkit lint tidy bench interop clean

run: build
	bin/awv demo

build: page
	CGO_ENABLED=0 go build $(RELEASE) -o bin/awv ./relay/cmd/awv

page:
	go run ./web/build/cmd web/built

site: build
	rm -rf dist/site
	bin/awv site dist/site

install: build
	mkdir -p "$(PREFIX)/bin"
	install -m 755 bin/awv "$(PREFIX)/bin/awv"

dist: page
	go run ./web/build/release dist

test: build
	go test -timeout 30m ./...
	go test -C app/export/redact/gitleakstest ./...
	go -C $(E2E) test -timeout 30m ./...
	@go -C $(E2E) run ./probe

# The portable packages' tests again, compiled to wasm and rewritten as the page is. Go runs those with Node.
test-wasm:
	go build -o bin/relink ./web/build/relink/cmd
	PATH="$$PATH:$$(go env GOROOT)/lib/wasm" $(WASM) go test -exec "'$(abspath bin/relink)'" ./web/build/relink $$(go list ./app/... | grep -v -e /app/ui -e /app/native/ -e /app/tui)

test-race:
	go test -race ./relay/... ./hooks/... ./app/native/... ./app/relayapi/... ./app/flow/... ./app/loader/... ./app/format/hooklog ./app/viewer/... ./app/tui/...

test-firefox: page
	go -C $(E2E) test -count=1 -tags crossbrowser -run TestFirefox ./crossbrowser

test-webkit: page
	xvfb-run -a -s '-screen 0 1600x1200x24' go -C $(E2E) test -count=1 -tags crossbrowser -run TestWebKit ./crossbrowser

lint: $(GOLANGCI)
	go vet ./...
	$(WASM) go vet $(PORTABLE)
	go -C $(E2E) vet -tags crossbrowser ./...
	$(GOLANGCI) run ./...
	$(WASM) $(GOLANGCI) run $(PORTABLE)
	cd $(E2E) && "$(abspath $(GOLANGCI))" run --build-tags crossbrowser ./...

# Run this after changing a dependency: $(E2E) lists the product's dependencies too.
tidy:
	go mod tidy
	go -C $(E2E) mod tidy

$(GOLANGCI):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

bench: build
	go -C $(E2E) build -o "$(abspath bin/bench)" ./bench
	bin/bench $(BENCH)

# Outside `make test`: it needs runners that play scenarios through the real agent CLIs.
interop: build
	go -C $(E2E) build -o "$(abspath bin/interop)" ./interop
	bin/interop $(if $(RUNNERS),-runners "$(RUNNERS)") $(TRIALS)

clean:
	rm -rf bin dist web/built/*
