#!/usr/bin/env bash
# usage: with-private-docker.sh command [argument...]
#
# Runs a command beside a Docker engine of its own, which holds one image:
# ASSIGNOR_KAFKA_IMAGE, from kafka-image.sh. Both run in a new network namespace,
# so the machine's network and any other engine are left alone. Needs Linux and
# root.
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)

if [[ ${1:-} != --inside ]]; then
	for tool in dockerd docker ip unshare; do
		if ! command -v "$tool" >/dev/null; then
			echo "$tool was not found: install Docker and start it, or let root run a private engine (Debian: apt-get install docker.io iproute2 util-linux)" >&2
			exit 1
		fi
	done
	if ((EUID != 0)); then
		echo "no Docker engine was found, and only root can run a private one: start Docker, or set DOCKER_HOST" >&2
		exit 1
	fi
	# The namespace has no way out, so fetch first.
	"$scripts/kafka-jars.sh" >/dev/null
	go -C "$scripts/../integration" mod download
	exec unshare --net --mount "$0" --inside "$@"
fi
shift

ip link set lo up
state=$(mktemp -d)
echo '{}' >"$state/daemon.json"
unset DOCKER_CONTEXT DOCKER_TLS_VERIFY
export DOCKER_HOST=unix://$state/docker.sock
dockerd --config-file "$state/daemon.json" --data-root "$state/data" --exec-root "$state/exec" \
	--pidfile "$state/pid" --host "$DOCKER_HOST" --iptables=false >"$state/log" 2>&1 &
engine=$!

stop_engine() {
	kill "$engine" 2>/dev/null || true
	wait "$engine" || true
	umount "$state/exec/netns/default" "$state/data" 2>/dev/null || true
	rm -rf "$state"
}
trap stop_engine EXIT

until docker version >/dev/null 2>&1; do
	if ! kill -0 "$engine" 2>/dev/null || ((SECONDS > 120)); then
		echo "the Docker engine did not start:" >&2
		tail -n 20 "$state/log" >&2
		exit 1
	fi
	sleep 0.2
done

export ASSIGNOR_KAFKA_IMAGE=${ASSIGNOR_KAFKA_IMAGE:-assignor-kafka:local}
"$scripts/kafka-image.sh" "$ASSIGNOR_KAFKA_IMAGE"
# The reaper is an image from a registry, and the engine's end removes everything.
TESTCONTAINERS_RYUK_DISABLED=true "$@"
