#!/usr/bin/env bash
# usage: with-kafka.sh [-brokers N] command [argument...]
#
# Runs a command beside an Apache Kafka cluster on loopback, which stops when
# the command ends. The command finds ASSIGNOR_BROKERS (host:port, separated by
# commas) and ASSIGNOR_CLASSPATH in its environment.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
ASSIGNOR_CLASSPATH="$("$root/scripts/kafka-jars.sh")/*"
export ASSIGNOR_CLASSPATH

go -C "$root/integration" build -o "$root/.cache/withkafka" ./cmd/withkafka
exec "$root/.cache/withkafka" "$@"
