#!/usr/bin/env bash
# usage: kafka-image.sh NAME
#
# Builds a Kafka image with no registry, from Apache's jars and this Linux
# machine's JDK and shell. Its layout is the one that testcontainers' Kafka
# module expects of confluentinc/confluent-local.
set -euo pipefail

name=${1:?usage: kafka-image.sh NAME}
scripts=$(cd "$(dirname "$0")" && pwd)
if ! command -v jlink >/dev/null; then
	echo "the image needs jlink from Java 17 or later, which was not found: install a JDK (Debian: apt-get install default-jdk-headless)" >&2
	exit 1
fi
jars=$("$scripts/kafka-jars.sh")

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir -p "$root"/{bin,usr/sbin,etc/kafka,etc/confluent/docker,opt,tmp}
cp -r "$jars" "$root/opt/kafka"
cp "$scripts"/image/{bash-config,configure,launch} "$root/etc/confluent/docker/"
cp "$scripts/image/kafka-storage" "$root/bin/"
jlink --add-modules java.se,jdk.management,jdk.security.auth,jdk.unsupported --output "$root/opt/java"
for tool in sh bash sed sleep; do
	cp -L "$(type -P "$tool")" "$root/bin/$tool"
done

# ldd also fails on the scripts, and on libraries that only java can load.
{ ldd "$root"/bin/* "$root"/opt/java/{bin/java,lib/*.so,lib/server/*.so} 2>/dev/null || true; } |
	grep -o '/[^ ]* (0x' | cut -d' ' -f1 | grep -v "^$root" | sort -u |
	xargs cp -L --parents -t "$root"

tar -C "$root" -c . | docker import --change 'ENV PATH=/bin:/opt/java/bin' - "$name" >/dev/null
