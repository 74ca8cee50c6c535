#!/bin/sh
# Flags or a .conf path are arguments for the server; anything else is a command to run.
case ${1-} in
  "" | -* | *.conf) exec mayfly-server "$@" ;;
  *) exec "$@" ;;
esac
