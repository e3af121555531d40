#!/usr/bin/env bash
# Prints the folder that holds Apache Kafka's jars: broker, tools and client.
# The first call fetches them with Maven into the user's cache folder.
set -euo pipefail

version=${KAFKA_VERSION:-4.4.0}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/assignor
jars=$cache/kafka-$version

if ! command -v java >/dev/null; then
	echo "Kafka needs Java 17 or later, which was not found: install a JDK (Debian: apt-get install default-jdk-headless)" >&2
	exit 1
fi
if [[ ! -d $jars ]]; then
	if ! command -v mvn >/dev/null; then
		echo "Maven fetches Kafka and was not found: install it (Debian: apt-get install maven)" >&2
		exit 1
	fi
	echo "fetching Apache Kafka $version into $jars" >&2
	mkdir -p "$cache"
	# Only a complete download gets the final name.
	partial=$(mktemp -d "$cache/partial.XXXXXX")
	trap 'rm -rf "$partial"' EXIT
	mvn --batch-mode --quiet --file "$(dirname "$0")/kafka-pom.xml" \
		-Dkafka.version="$version" -DincludeScope=runtime -DoutputDirectory="$partial/kafka-$version" \
		org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies >&2
	[[ -d $jars ]] || mv "$partial/kafka-$version" "$cache/"
fi
echo "$jars"
