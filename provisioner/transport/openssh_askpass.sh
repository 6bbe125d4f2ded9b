#!/bin/sh
# Answers ssh's prompt $1. A jump host's ssh is another process, and gets no answer.
[ "$PPID" = "$PROVISION_SSH_PROCESS" ] || exit 1
case $1 in
'Enter passphrase for key '*) answer=$PROVISION_SSH_PASSPHRASE ;;
*[Pp]assword*) answer=$PROVISION_SSH_PASSWORD ;;
*) exit 1 ;;
esac
[ -n "$answer" ] && printf '%s\n' "$answer"
