# docs/testing.md describes each target and what it needs.

MODULES := . integration examples
TAGS := kafka,containers,storm
LINT_VERSION := 2.12.2

# The race detector needs cgo, a C compiler and a platform that supports it.
RACE ?= $(shell go build -race runtime/race >/dev/null 2>&1 && echo -race)
# These check scores and sizes, and the race detector would only add minutes to them.
# One run takes them and another the rest, so a renamed test is never lost.
LONG_TESTS := Oracle|FullSolver|RestingInlets|SpentBudget|Allocat|LimitsAreReachable
FUZZTIME ?= 5m
# Live tests mostly wait, so many more run at once than there are cores.
LIVE := -count=1 -parallel 16 -timeout 15m

.PHONY: test test-32bit test-kafka test-containers fuzz simulate storm bench lint

test:
	go test -run '$(LONG_TESTS)' ./...
	go test $(RACE) -skip '$(LONG_TESTS)' ./...
	go -C integration test $(RACE) $(LIVE) -parallel 8 ./...
	go -C examples test $(RACE) $(LIVE) ./...

test-32bit:
	GOARCH=386 go test ./...

test-kafka:
	scripts/with-kafka.sh $(MAKE) --no-print-directory on-kafka

# The second half of test-kafka, for a cluster that is running.
.PHONY: on-kafka
on-kafka:
	go -C integration test -v -tags kafka $(LIVE) .
	go -C examples test -v -tags kafka -run Kafka $(LIVE) ./...

# The user's engine, if Docker's settings name a socket that exists.
ENGINE = $(or $(DOCKER_HOST),$(wildcard /var/run/docker.sock $(patsubst unix://%,%,$(shell \
	docker context inspect --format '{{.Endpoints.docker.Host}}' 2>/dev/null))))

test-containers:
	$(if $(ENGINE),,scripts/with-private-docker.sh) go -C integration test -v -tags containers $(LIVE) .

fuzz:
	targets=$$(go test -list '^Fuzz' . | grep '^Fuzz') && for target in $$targets; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5s . || exit; \
	done

simulate:
	go test -v -timeout 2h -run '^TestSimulation$$' . -rebalances 1000000

storm:
	jars=$$(scripts/kafka-jars.sh) && ASSIGNOR_CLASSPATH="$$jars/*" \
		go -C integration test -v -tags storm -run '^TestStorm$$' -count=1 -timeout 1h . $(STORM)

bench:
	go -C integration run ./cmd/performance $(PARTS)

lint:
	@command -v golangci-lint >/dev/null || { \
		echo 'golangci-lint was not found: go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)' >&2; exit 1; }
	for module in $(MODULES); do \
		(cd $$module && go build ./... && go vet -tags $(TAGS) ./... && golangci-lint run --allow-serial-runners) || exit; \
	done
