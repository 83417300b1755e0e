ADDRESS ?= terraform.local/local/lakehouse
VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' --abbrev=0 2>/dev/null)),0.1.0)
CLI     ?= terraform

# One set of flags for builds, tests, the linter and releases, so that dependencies compile once.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false
export CHECKPOINT_DISABLE := 1
export AWS_EC2_METADATA_DISABLED := true
export PATH := $(CURDIR)/.tools/bin:$(PATH)

LDFLAGS := -s -w -X main.version=$(VERSION) -X main.address=$(ADDRESS)
PLUGINS  = $(HOME)/.terraform.d/plugins/$(ADDRESS)/$(VERSION)/$(shell go env GOOS)_$(shell go env GOARCH)

.PHONY: build install demo tools lint test test-live bench docs
.NOTPARALLEL:

# The provider and the sandbox, in bin/.
build:
	go build -ldflags '$(LDFLAGS)' -o bin/ . ./internal/cmd/lakehouse-sandbox

# The provider, where Terraform and OpenTofu both look for it.
install:
	go build -ldflags '$(LDFLAGS)' -o "$(PLUGINS)/terraform-provider-lakehouse_v$(VERSION)$(shell go env GOEXE)" .
	@echo 'Installed $(ADDRESS) $(VERSION). Where an earlier build was used, delete its entry in .terraform.lock.hcl and run init again.'

# A lakehouse from nothing on the sandbox. CLI=tofu uses OpenTofu.
demo: build
	@.ci/tools $(CLI)
	@go run ./internal/cmd/demo $(CLI)

tools:
	@.ci/tools

# Each program is started through env, because make itself searches the PATH that it was started with.
lint:
	@.ci/tools golangci-lint actionlint terraform
	go vet ./...
	env golangci-lint run
	env actionlint $(shell find .github examples -path '*/workflows/*.yml')
	env terraform fmt -check -diff -recursive examples

# lint has run vet already.
test: tools lint
	env -u LAKEHOUSE_LIVE go test -vet=off -count=1 -timeout 30m ./...
	env CGO_ENABLED=1 go test -race -vet=off -count=1 -run '^TestRacingMigrations$$' ./internal/provider/tables

# Creates and deletes buckets and tokens in a real Cloudflare account.
test-live:
	@[ "$$LAKEHOUSE_LIVE" = 1 ] && [ -n "$$CLOUDFLARE_ACCOUNT_ID" ] && [ -n "$$CLOUDFLARE_API_TOKEN" ] || \
		{ echo 'This uses a real account. Set LAKEHOUSE_LIVE=1, CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_API_TOKEN to go on.' >&2; exit 1; }
	@.ci/tools terraform python
	go test -count=1 -v -timeout 40m ./internal/live

bench:
	@.ci/tools terraform tofu python
	go test -run '^$$' -bench . -benchtime 1x -timeout 60m ./internal/benchmark

# The snapshot of the provider's schema, and docs/ from that, templates/ and examples/.
docs:
	@.ci/tools terraform
	go test -count=1 ./internal/release -run '^TestSchemaAndDocsAreCurrent$$' -update
