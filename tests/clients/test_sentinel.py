"""Failover by the stock Sentinel, under writes."""

import os
import tempfile

from redis.sentinel import Sentinel

from support import HOST, ServerTest, free_port, unless_cut_off, until

# A Sentinel reconnects once a second at most. With a period near that, it can find the new primary
# down before it has tried to reach it, and fail over again.
DOWN_AFTER_MS = 3000


def is_following(server):
    return server.info().get("master_link_status") == "up"


class SentinelTest(ServerTest):
    def start_sentinels(self, primary):
        ports = [free_port() for _ in range(3)]
        for port in ports:
            folder = self.enterContext(tempfile.TemporaryDirectory())
            with open(f"{folder}/sentinel.conf", "w") as config:
                config.write(
                    f"bind {HOST}\nport {port}\nsentinel monitor main {HOST} {primary.port} 2\n"
                    f"sentinel down-after-milliseconds main {DOWN_AFTER_MS}\n"
                    "sentinel failover-timeout main 5000\n"
                )
            self.spawn(os.environ["MAYFLY_REDIS_SERVER"], config.name, "--sentinel")

        def knows_everyone(watcher):
            state = watcher.sentinel_master("main")
            return state["num-slaves"] == 2 and state["num-other-sentinels"] == 2

        for watcher in map(self.connect, ports):
            until(lambda: unless_cut_off(watcher.ping) and knows_everyone(watcher), 20)
        return Sentinel([(HOST, port) for port in ports], socket_timeout=10)

    def test_a_replica_takes_over_and_the_old_primary_rejoins(self):
        primary = self.start_server()
        replicas = [self.start_server("--replicaof", HOST, primary.port) for _ in range(2)]
        until(lambda: primary.info()["connected_slaves"] == 2)
        sentinels = self.start_sentinels(primary)
        writer = sentinels.master_for("main")

        def increment():
            return unless_cut_off(writer.incr, "counter")

        writer.set("passing", "v", px=1000)
        confirmed = max(writer.incr("counter") for _ in range(100))
        self.assertEqual(writer.wait(2, 5000), 2)
        increment()
        primary.process.kill()
        self.assertGreater(until(increment, 40), confirmed)

        # Until the failover is over, its leader would send clients to an old primary that answers.
        for watcher in sentinels.sentinels:
            until(lambda: watcher.sentinel_master("main")["port"] != primary.port)
        returned = self.start_server(port=primary.port)

        # A Sentinel closes the connections of a server whose role it changes.
        until(lambda: increment() and unless_cut_off(is_following, returned), 30)
        last = str(until(increment)).encode()
        for server in [returned, *replicas]:
            until(lambda: unless_cut_off(server.get, "counter") == last)
            until(lambda: unless_cut_off(server.dbsize) == 1)
