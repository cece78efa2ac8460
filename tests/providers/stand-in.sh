#!/bin/sh
# Stands in for an agent program: records how it was run in $HOME, and plays back what is there.
printf '%s\n' "$@" >"$HOME/arguments"
pwd >"$HOME/folder"
env >"$HOME/variables"
cp -R . "$HOME/files"
cat >"$HOME/stdin"
cat "$HOME/stdout"
cat "$HOME/stderr" >&2
exit "$(cat "$HOME/status")"
