"""Failover by the stock Sentinel, under writes."""

import os
import tempfile

import redis
from redis.sentinel import Sentinel

from support import HOST, ServerTest, answers, free_port, until


class SentinelTest(ServerTest):
    def start_sentinels(self, primary):
        ports = [free_port() for _ in range(3)]
        for port in ports:
            folder = self.enterContext(tempfile.TemporaryDirectory())
            with open(f"{folder}/sentinel.conf", "w") as config:
                config.write(
                    f"bind {HOST}\nport {port}\nsentinel monitor main {HOST} {primary.port} 2\n"
                    "sentinel down-after-milliseconds main 1000\n"
                    "sentinel failover-timeout main 3000\n"
                )
            self.spawn(os.environ["MAYFLY_REDIS_SERVER"], config.name, "--sentinel")

        def knows_everyone(watcher):
            state = watcher.sentinel_master("main")
            return state["num-slaves"] == 2 and state["num-other-sentinels"] == 2

        for watcher in map(self.connect, ports):
            until(lambda: answers(watcher) and knows_everyone(watcher), 20)
        return Sentinel([(HOST, port) for port in ports], socket_timeout=1)

    def test_a_replica_takes_over_and_the_old_primary_rejoins(self):
        primary = self.start_server()
        replicas = [self.start_server("--replicaof", HOST, primary.port) for _ in range(2)]
        until(lambda: primary.info()["connected_slaves"] == 2)
        writer = self.start_sentinels(primary).master_for("main")

        def increment():
            try:
                return writer.incr("counter")
            except (redis.ConnectionError, redis.TimeoutError):
                return None

        writer.set("passing", "v", px=1000)
        confirmed = max(increment() for _ in range(100))
        self.assertEqual(writer.wait(2, 5000), 2)
        increment()
        primary.process.kill()
        self.assertGreater(until(increment, 30), confirmed)

        returned = self.start_server(port=primary.port)
        until(lambda: increment() and returned.info().get("master_link_status") == "up", 30)
        last = str(until(increment)).encode()
        for server in [returned, *replicas]:
            until(lambda: server.get("counter") == last)
            self.assertEqual(server.dbsize(), 1)
