#!/bin/sh
# @MARK@
# The adapter in front of cmd/reset-hook.ts. Harnesses let a prompt through when its hook fails,
# so this script decides: an ordinary prompt never waits for Deno, and an envelope is blocked
# unless the verifier answers in time. The installer fills in the words between @ signs.
caller_path=$PATH
PATH=/usr/bin:/bin:$PATH
deadline=45

verifier() {
  set -- @VERIFIER@ "$@"
  # Deno takes code and flags from its variables, so it gets only these.
  cd / && exec env -i PATH="$caller_path" HOME="$HOME" BATON_HOME="$BATON_HOME" \
    XDG_STATE_HOME="$XDG_STATE_HOME" TMUX="$TMUX" TMUX_PANE="$TMUX_PANE" "$@"
}

case $1 in -h | --help | --version) verifier "$1" ;; esac

payload=$(cat)
case $payload in
  *'hook_event_name":"SessionStart"'* | *'hook_event_name": "SessionStart"'*)
    [ -z "$TMUX_PANE" ] || printf %s "$payload" | (verifier) >/dev/null 2>&1
    exit 0
    ;;
  *'\nHerdr reset input receipt:'* | *[!\\]'"Herdr reset input receipt:'*) ;;
  *) exit 0 ;;
esac

answer=$(
  exec 2>/dev/null
  printf %s "$payload" | verifier --adapter "$@" &
  pid=$!
  (
    trap 'kill $!; exit' TERM
    sleep $deadline &
    wait $! && kill -9 $pid
  ) >/dev/null &
  wait $pid
  kill $!
)
case $answer in
  pass) ;;
  '{"decision":"block","reason":"'*'"}' | '{"hookSpecificOutput":'*'}') printf '%s\n' "$answer" ;;
  *) echo '{"decision":"block","reason":"Baton blocked this reset input (verifier_unavailable): the verifier failed, is missing or was too slow. Run hcn doctor."}' ;;
esac
