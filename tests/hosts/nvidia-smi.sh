#!/bin/sh
# A stand-in for nvidia-smi. It answers queries from the files in /etc/stand-in-gpus, one file for each field.
state=/etc/stand-in-gpus

if [ -e $state/fault ]; then
    tail -n +2 $state/fault
    exit "$(head -n 1 $state/fault)"
fi
[ ! -e $state/hang ] || { setsid sleep 600 & exec sleep 600; }
[ ! -e $state/seconds ] || sleep "$(cat $state/seconds)"
case $1 in
-pm) sed -i "s/.*/$([ "$2" = 1 ] && echo Enabled || echo Disabled)/" $state/persistence_mode ;;
--query-compute-apps=gpu_uuid,pid,process_name) cat $state/jobs ;;
--query-gpu=*)
    files=
    for field in $(echo "${1#*=}" | tr , ' '); do
        if [ ! -e "$state/$field" ]; then
            echo "Field \"$field\" is not a valid field to query."
            exit 2
        fi
        files="$files $state/$field"
    done
    # shellcheck disable=SC2086
    paste -d '|' $files | sed 's/|/, /g'
    ;;
*) exit 2 ;;
esac
