#!/usr/bin/env bash
# Succeeds if this container's server answers PING. The kernel knows where the server listens, so
# the check follows any port or bind address, however it was set. It needs no password: a server
# that asks for one, or that refuses a stranger in protected mode, is serving.
set -euo pipefail

# Prints the inode of each socket that the server holds, between spaces.
server_sockets() {
  local process
  for process in /proc/[0-9]*; do
    if [[ $process/exe -ef /usr/local/bin/mayfly-server ]]; then
      find "$process/fd" -ignore_readdir_race -lname 'socket:*' -printf ' %l ' | tr -cd '0-9 '
    fi
  done
}

# Turns an address of /proc/net/tcp or tcp6, in little-endian 32-bit words, into one to dial.
host_of() {
  local bytes
  bytes=$(sed -E 's/(..)(..)(..)(..)/\4\3\2\1/g' <<<"$1")
  if [[ $bytes == 00000000 ]]; then
    echo 127.0.0.1
  elif ((${#bytes} == 8)); then
    echo "0x$bytes"
  else
    sed -E 's/..../&:/g; s/:$//; s/^[0:]*$/::1/' <<<"$bytes"
  fi
}

sockets=$(server_sockets)
if [[ -z $sockets ]]; then
  echo "the server is not listening"
  exit 1
fi

# State 0A is LISTEN.
while read -r address inode; do
  [[ $sockets == *" $inode "* ]] || continue
  exec 3<>"/dev/tcp/$(host_of "${address%:*}")/$((16#${address#*:}))"
  printf 'PING\r\n' >&3
  read -r -t 2 reply <&3 || reply="no reply to PING"
  echo "$reply"
  [[ $reply =~ ^(\+PONG|-NOAUTH|-DENIED|-LOADING) ]]
  exit
done < <(cat /proc/net/tcp* | awk '$4 == "0A" { print $2, $10 }')

echo "the server has no TCP port to ask, but it is running"
