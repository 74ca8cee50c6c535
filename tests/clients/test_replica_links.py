"""The link between real servers: secured, used by redis-cli, and through a faulty proxy."""

import os
import random
import select
import socket
import subprocess
import threading
import time

from support import HOST, PORT, ServerTest, free_port, until


class FaultyProxy(threading.Thread):
    """Passes bytes on after `delay`, holds them while `stalled`, and cuts links when told to."""

    def __init__(self, target):
        super().__init__(daemon=True)
        self.listener = socket.create_server((HOST, 0))
        self.port = self.listener.getsockname()[1]
        self.target = target
        self.delay = 0
        self.stalled = self.should_cut = False
        self.peers = {}
        self.start()

    def run(self):
        while True:
            time.sleep(self.delay)
            if self.should_cut:
                self.should_cut = False
                self.cut()
            watched = [] if self.stalled else [self.listener, *self.peers]
            for ready in select.select(watched, [], [], 0.01)[0][:1]:
                self.accept() if ready is self.listener else self.relay(ready)

    def accept(self):
        self.cut()
        near, far = self.listener.accept()[0], socket.create_connection((HOST, self.target))
        self.peers = {near: far, far: near}

    def relay(self, source):
        try:
            # Small reads split commands and snapshots at odd places.
            data = source.recv(1777)
            self.peers[source].sendall(data)
        except OSError:
            data = b""
        if not data:
            self.cut()

    def cut(self):
        for end in self.peers:
            end.close()
        self.peers = {}


def contents(server):
    """Each key that is held, with its deadline and its value."""
    keys = sorted(server.keys())
    values = [server.get(key) if key < b"t" else server.hgetall(key) for key in keys]
    return server.dbsize(), keys, [server.pexpiretime(key) for key in keys], values


class LinkTest(ServerTest):
    def test_faults_leave_primary_and_replica_equal_and_without_dead_keys(self):
        chance = random.Random(1)
        proxy = FaultyProxy(PORT)
        replica = self.start_server("--replicaof", HOST, proxy.port, "--replica-expire-grace", 1)
        until(lambda: replica.info()["master_link_status"] == "up")
        for fault in chance.sample(["delay", "stall", "cut", "long stall"] * 2, 8):
            proxy.delay = 0.02 if fault == "delay" else 0
            proxy.stalled = fault.endswith("stall")
            end = time.monotonic() + (1.5 if fault == "long stall" else 0.5)
            while time.monotonic() < end:
                number, life = chance.randrange(60), chance.choice([20, 300, 1000, 10**7])
                self.client.execute_command(*chance.choice([
                    ("SET", f"s{number}", life, "PX", life),
                    ("INCR", f"s{number}"),
                    ("PEXPIRE", f"s{number}", life),
                    ("PERSIST", f"s{number}"),
                    ("HSETEX", f"t{number % 5}", "PX", life, "FIELDS", 1, number, life),
                    ("HPEXPIRE", f"t{number % 5}", life, "FIELDS", 1, number),
                    ("HPERSIST", f"t{number % 5}", "FIELDS", 1, number),
                ]))
                time.sleep(0.001)
            proxy.should_cut = fault == "cut"
            proxy.delay, proxy.stalled = 0, False
            time.sleep(0.3)

        self.client.set("s-doomed", 1)
        until(lambda: replica.exists("s-doomed"))
        self.client.pexpire("s-doomed", 2000)
        until(lambda: replica.pttl("s-doomed") != -1)
        proxy.stalled = True
        until(lambda: replica.info()["replica_expired_keys"] > 0)
        self.client.delete("s-doomed")
        proxy.stalled = False

        time.sleep(1.2)
        self.client.set("s-last", 1)
        self.assertEqual(self.client.wait(1, 9000), 1)
        held, keys, *_ = expected = contents(self.client)
        self.assertEqual(held, len(keys))
        self.assertEqual(contents(replica), expected)
        until(lambda: replica.info()["replica_oldest_dead_key_age_ms"] == 0)

    def test_a_failover_after_faults_leaves_one_stream_entry_for_each_expiry(self):
        chance = random.Random(2)
        rule = ["--expire-rule", "job:* stream done"]
        primary = self.start_server(*rule)
        proxy = FaultyProxy(primary.port)
        replica = self.start_server(
            *rule, "--replicaof", HOST, proxy.port, "--replica-expire-grace", 1
        )
        until(lambda: replica.info()["master_link_status"] == "up")
        for number in range(1500):
            if number % 100 == 0:
                proxy.delay = chance.choice([0, 0.01])
                proxy.should_cut = number == 300
            with primary.pipeline() as both:
                both.set(f"job:{number}", "", px=chance.randrange(1, 2000)).incr("jobs").execute()
            time.sleep(0.001)
        proxy.stalled = True
        until(lambda: replica.info()["replica_expired_keys"] > 0)
        primary.process.kill()
        replica.replicaof("NO", "ONE")

        until(lambda: replica.dbsize() == 2)
        numbers = sorted(int(fields[b"key"][4:]) for _, fields in replica.xrange("done"))
        self.assertEqual(numbers, list(range(int(replica.get("jobs")))))

    def test_a_replica_logs_in_over_tls(self):
        certificate, key = os.environ["MAYFLY_TLS_CERT"], os.environ["MAYFLY_TLS_KEY"]
        tls = ["--tls-cert-file", certificate, "--tls-key-file", key,
               "--tls-ca-cert-file", certificate]
        port = free_port()
        primary = self.start_server(
            *tls, "--tls-port", port, "--requirepass", "outer",
            "--user", "follower", "on", ">inner", "+psync", "+replconf", password="outer",
        )
        primary.set("large", os.urandom(5_000_000))
        replica = self.start_server(
            *tls, "--tls-replication", "yes", "--replicaof", "localhost", port,
            "--masteruser", "follower", "--masterauth", "wrong",
        )
        until(lambda: "WRONGPASS" in str(replica.info().get("master_link_error")))
        replica.config_set("masterauth", "inner")
        until(lambda: replica.info()["master_link_status"] == "up")
        self.assertEqual(replica.get("large"), primary.get("large"))
        primary.set("large", "small")
        until(lambda: replica.get("large") == b"small")

    def test_redis_cli_fetches_a_snapshot(self):
        self.client.set("k", "v")
        subprocess.run(
            [os.environ["MAYFLY_REDIS_CLI"], "-p", str(PORT), "--rdb", "dump.rdb"], check=True
        )
        self.assertEqual(self.start_server("--dir", os.getcwd()).get("k"), b"v")

    def test_plain_sync_gives_a_length_a_snapshot_and_the_stream(self):
        self.client.set("k", "v" * 1000)
        with socket.create_connection((HOST, PORT), timeout=10) as link:
            link.sendall(b"SYNC\r\n")
            stream = link.makefile("rb")
            size = int(next(line for line in stream if line != b"\n").removeprefix(b"$"))
            self.assertEqual(stream.read(size)[-9], 0xFF)
            self.client.delete("k")
            self.assertIn(b"DEL\r\n", stream)
