# A primary, a replica, and three stock Sentinels that choose between them.
# MAYFLY_PASSWORD=... docker compose -f docker/compose-sentinel.yaml up --build
#
# Sentinel goes by addresses, so they are fixed. Clients join the network, and ask a Sentinel on port
# 26379 for the primary "mayfly". Each server keeps its config file in its volume, since Sentinel
# records the server's role there.
name: mayfly-sentinel

x-server: &server
  image: mayfly
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  command:
    - sh
    - -ec
    - |
      umask 077
      [ -f mayfly.conf ] || printf '%s\n' "masterauth '$$MAYFLY_PASSWORD'" "$$FIRST_ROLE" >mayfly.conf
      exec mayfly-server mayfly.conf

x-password: &password
  MAYFLY_PASSWORD: ${MAYFLY_PASSWORD:?set it to the password that clients will give}

x-sentinel: &sentinel
  image: redis:8
  restart: unless-stopped
  user: redis
  working_dir: /data
  environment: *password
  entrypoint:
    - sh
    - -ec
    - |
      umask 077
      [ -f sentinel.conf ] || printf '%s\n' "requirepass '$$MAYFLY_PASSWORD'" \
        "sentinel monitor mayfly 172.28.79.10 6379 2" \
        "sentinel auth-pass mayfly '$$MAYFLY_PASSWORD'" \
        "sentinel down-after-milliseconds mayfly 5000" >sentinel.conf
      exec redis-server sentinel.conf --sentinel

services:
  first:
    <<: *server
    environment: { <<: *password, FIRST_ROLE: replicaof no one }
    networks: { default: { ipv4_address: 172.28.79.10 } }
    volumes: [first:/data]
  second:
    <<: *server
    environment: { <<: *password, FIRST_ROLE: replicaof 172.28.79.10 6379 }
    networks: { default: { ipv4_address: 172.28.79.11 } }
    volumes: [second:/data]
  sentinel-1:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.28.79.21 } }
    volumes: [sentinel-1:/data]
  sentinel-2:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.28.79.22 } }
    volumes: [sentinel-2:/data]
  sentinel-3:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.28.79.23 } }
    volumes: [sentinel-3:/data]

networks:
  default:
    ipam:
      config:
        - { subnet: 172.28.79.0/24, ip_range: 172.28.79.128/25 }

volumes:
  first:
  second:
  sentinel-1:
  sentinel-2:
  sentinel-3:
