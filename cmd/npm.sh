#!/bin/sh
# What npm links each command to. The first call installs Baton inside its package, since npm may
# run no script of ours. Every call then goes on in that install's own launcher.
package=$(readlink -f "$0")
package=${package%/cmd/npm.sh}
name=${0##*/}
[ "$name" != npm.sh ] || name=hcom

fail() {
  echo "$name: $1" >&2
  exit 1
}

if [ ! -f "$package/installed/bin/$name" ]; then
  [ -w "$package" ] || fail "Baton sets itself up in $package, which you cannot write. Run: sudo $0 --version"
  for deno in "$package"/node_modules/@deno/*/deno; do break; done
  [ -f "$deno" ] || fail "npm fetched no Deno for this machine. Install Baton again, with -g and --include=optional."
  "$deno" run --quiet --config="$package/deno.json" -P=setup "$package/cmd/setup.ts" \
    install --root "$package/installed" </dev/null >/dev/null || exit
fi
. "$package/installed/bin/$name"
