#!/bin/sh
# Smoke test for a folder of commands, installed or compiled: sh test/smoke.sh dist
# It needs no harness and no Deno, and touches only a temporary home.
set -eu
bin=$(cd "$1" && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cd "$home"

expect() {
  wanted=$1 name=$2
  shift 2
  output=$(env -i HOME="$home" PATH="$home:/usr/bin:/bin" "$bin/$name" "$@" 2>&1) || true
  case $output in *"$wanted"*) ;; *) echo "$name $*: wanted '$wanted', got: $output" >&2 && exit 1 ;; esac
}

expect '"session-unavailable"' hcn inspect codex --native-settings --cwd "$home" \
  --resume 01a2ce0a-b3b8-7082-87b3-14a1deba54ea
expect '"status":"active"' hcom start --as smoke --json

# Stands in for Pi, and checks that its extensions were written and name a command that exists.
printf '#!/bin/sh\ncat "$(dirname "$4")"/*.mjs | grep -o "/hcom\\",.list"\n' >pi
chmod +x pi
expect '/hcom","list' hcom pi </dev/null

expect '"changed":true' foreman hooks add claude
expect '"problem":null' foreman hooks status claude
printf '%s' '{"prompt":"Hi\nHerdr reset input receipt: {}"}' | expect invalid_reset_receipt reset-hook
echo "The smoke test passed."
