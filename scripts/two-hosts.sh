#!/usr/bin/env bash
# Runs an MPI job on two hosts, alpha and beta, that are made of this machine: two network namespaces,
# joined to each other and to nothing else. They end with the job. It needs iproute2, and a system
# that lets this user make namespaces; the status is 77 where it does not.
#
#   scripts/two-hosts.sh [--rate RATE] [--unshared DIRECTORY] MPIEXEC RANKS_ON_EACH PROGRAM...
#
# --rate slows the link in each direction, as in 1gbit. With --unshared, beta sees an empty disk of its
# own in that directory.
set -euo pipefail
PATH=$PATH:/usr/sbin

# With a process namespace of its own, nothing outlives this script.
namespaces=(unshare --map-root-user --net --mount --uts --pid --kill-child --mount-proc)
if (($$ != 1)); then
  "${namespaces[@]}" sh -c 'ip link add type veth && mount -t sysfs none /sys' || exit 77
  exec "${namespaces[@]}" "$0" "$@"
fi

rate='' unshared=''
while [[ ${1:-} == --rate || ${1:-} == --unshared ]]; do
  printf -v "${1#--}" %s "$2"
  shift 2
done
if (($# < 3)); then
  echo "usage: $0 [--rate RATE] [--unshared DIRECTORY] MPIEXEC RANKS_ON_EACH PROGRAM..." >&2
  exit 2
fi
mpiexec=$1 ranks=$2
shift 2

mount -t tmpfs none /dev/shm
work=/dev/shm
printf '127.0.0.1 localhost\n192.0.2.1 alpha\n192.0.2.2 beta\n' >"$work/hosts"
mount --bind "$work/hosts" /etc/hosts
unshare --net --mount --uts sleep infinity &
beta=$!
until [[ $(<"/proc/$beta/comm") == sleep ]]; do sleep 0.01; done

# It stands in for ssh.
cat >"$work/agent" <<END
#!/bin/sh
while [ "\$1" != beta ]; do shift; done
shift
exec nsenter --target $beta --net --mount --uts sh -c "\$*"
END
chmod +x "$work/agent"
ip link add link0 type veth peer name link0 netns "$beta"

# set_up NAME ADDRESS prints the commands for one host.
set_up() {
  echo "set -e; hostname $1; mount -t sysfs none /sys"
  echo "ip address add $2/24 dev link0; ip link set link0 up; ip link set lo up"
  [[ -z $rate ]] || echo "tc qdisc add dev link0 root tbf rate ${rate@Q} burst 70kb limit 32mb"
}
sh -c "$(set_up alpha 192.0.2.1)"
"$work/agent" beta "$(set_up beta 192.0.2.2)"
[[ -z $unshared ]] ||
  nsenter --target "$beta" --mount mount -t tmpfs none "$(realpath "$unshared")"

if [[ $(realpath "$(command -v "$mpiexec")") == *hydra ]]; then
  export UCX_TLS=self,tcp # UCX would see that the hosts can share memory
  export UCX_NET_DEVICES=link0
  until [[ $(</sys/class/net/link0/operstate) == up ]]; do sleep 0.05; done
  "$work/agent" beta 'until grep -qx up /sys/class/net/link0/operstate; do sleep 0.05; done'
  options=(-launcher rsh -launcher-exec "$work/agent" -iface link0 -hosts)
else
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 \
    OMPI_MCA_btl=self,vader,tcp OMPI_MCA_orte_tmpdir_base=$work TMPDIR=$work \
    OMPI_MCA_plm_rsh_agent=$work/agent PRTE_MCA_plm_ssh_agent=$work/agent
  options=(--bind-to none --host)
fi
"$mpiexec" "${options[@]}" "alpha:$ranks,beta:$ranks" -n $((2 * ranks)) "$@"
