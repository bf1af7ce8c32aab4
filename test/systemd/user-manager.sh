#!/usr/bin/env bash
# Runs a command beside a real, private `systemd --user`. Start it as root:
#
#   user-manager.sh HOME UNIT COMMAND [ARG...]
#
# Both run as `nobody` in new mount, PID, network and IPC namespaces with an empty /run, so they cannot see the
# machine's own init, and all of it ends with the command. Plain folders stand in for the cgroup tree, which systemd
# takes for a legacy hierarchy; that is why the unit has to be named in advance.
set -euo pipefail

if [[ $1 != --inside ]]; then
  exec timeout -s KILL 200 unshare --mount --pid --net --ipc --fork --kill-child --mount-proc bash "$0" --inside "$@"
fi
home=$2 unit=$3 nobody=65534
shift 3

mount --bind /dev/null /dev/console # With no journal, the manager would log to the machine's console.
mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
for group in . init.scope app.slice "app.slice/$unit"; do
  mkdir -p "/sys/fs/cgroup/systemd/$group"
  ln -sf /dev/null "/sys/fs/cgroup/systemd/$group/cgroup.procs"
done
chown -hR $nobody:$nobody /sys/fs/cgroup/systemd
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p /run/systemd/system /run/units
install -d -m 700 -o $nobody -g $nobody /run/user/$nobody
# A unit path of its own keeps the distribution's user units from starting.
cp /usr/lib/systemd/user/{default,basic,sockets,timers,paths,shutdown,exit}.target /run/units/

as_user() {
  setpriv --reuid $nobody --regid $nobody --clear-groups \
    env -i HOME="$home" XDG_RUNTIME_DIR=/run/user/$nobody PATH=/usr/bin:/bin LANG=C.UTF-8 SYSTEMD_PAGER= "$@"
}

cd "$home"
as_user SYSTEMD_UNIT_PATH="$home/.config/systemd/user:/run/units" /lib/systemd/systemd --user >&2 &
until [[ -S /run/user/$nobody/systemd/private ]]; do sleep 0.05; done
as_user systemctl --user is-system-running --wait >/dev/null
as_user "$@"
