"""prometheus-redis-exporter, and the metrics that dashboards take from it."""

import http.client
import os
import subprocess

from support import HOST, URL, ServerTest, until

EXPORTER_PORT = int(os.environ["MAYFLY_SPARE_PORT"])


def scrape():
    """Returns each sample by its name and labels, or None until the exporter listens."""
    connection = http.client.HTTPConnection(HOST, EXPORTER_PORT, timeout=10)
    try:
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
    except ConnectionRefusedError:
        return None
    finally:
        connection.close()
    samples = (line.rpartition(" ") for line in lines if line.startswith("redis_"))
    return {name.removeprefix("redis_"): float(value) for name, _, value in samples}


class ExporterTest(ServerTest):
    @classmethod
    def setUpClass(cls):
        exporter = subprocess.Popen(
            [os.environ["MAYFLY_REDIS_EXPORTER"], "-redis.addr", URL,
             "-web.listen-address", f"{HOST}:{EXPORTER_PORT}",
             "-check-keys", "queue:*", "-check-streams", "events"]
        )
        cls.addClassCleanup(exporter.wait)
        cls.addClassCleanup(exporter.kill)
        until(scrape)

    def assert_metrics(self, expected):
        metrics = scrape()
        self.assertEqual({name: metrics.get(name) for name in expected}, expected)

    def test_the_scrape_succeeds(self):
        self.assert_metrics({"up": 1, 'exporter_last_scrape_error{err=""}': 0})

    def test_the_usual_gauges_are_there(self):
        metrics = scrape()
        for name in (
            "connected_clients", "connections_received_total", "commands_processed_total",
            "memory_used_bytes", "memory_used_rss_bytes", "net_input_bytes_total",
            "net_output_bytes_total", "process_id", "start_time_seconds",
        ):
            with self.subTest(name):
                self.assertGreater(metrics.get(name, 0), 0)
        for name in (
            "blocked_clients", "connected_slaves", "cpu_sys_seconds_total",
            "cpu_user_seconds_total", "evicted_keys_total", "mem_fragmentation_ratio",
            "memory_max_bytes", "pubsub_channels", "rejected_connections_total",
            "uptime_in_seconds",
        ):
            with self.subTest(name):
                self.assertTrue(name in metrics)
        [instance] = (name for name in metrics if name.startswith("instance_info"))
        self.assertIn('role="master"', instance)

    def test_configuration(self):
        self.client.config_set("maxclients", 500)
        self.assert_metrics({"config_maxclients": 500, "config_maxmemory": 0})

    def test_traffic(self):
        self.client.config_resetstat()
        self.client.set("kept", "x")
        self.client.set("later", "x", ex=600)
        self.client.set("soon", "x", px=1)
        until(lambda: self.client.dbsize() == 2)
        self.client.mget("kept", "later", "soon")
        self.client.pipeline(transaction=False).lpop("kept").execute(raise_on_error=False)
        self.assert_metrics({
            'db_keys{db="db0"}': 2,
            'db_keys_expiring{db="db0"}': 1,
            "expired_keys_total": 1,
            "keyspace_hits_total": 2,
            "keyspace_misses_total": 1,
            'commands_total{cmd="set"}': 3,
            'commands_failed_calls_total{cmd="lpop"}': 1,
            'errors_total{err="WRONGTYPE"}': 1,
        })

    def test_watched_keys_and_streams(self):
        self.client.rpush("queue:mail", "a", "b", "c")
        self.client.xadd("events", {"n": 1})
        self.client.xgroup_create("events", "audit", 0)
        self.client.xreadgroup("audit", "ann", {"events": ">"})
        self.assert_metrics({
            'key_size{db="db0",key="queue:mail"}': 3,
            'stream_length{db="db0",stream="events"}': 1,
            'stream_group_messages_pending{db="db0",group="audit",stream="events"}': 1,
        })

    def test_slow_log(self):
        self.client.config_set("slowlog-log-slower-than", 0)
        self.client.config_set("slowlog-log-slower-than", 60_000_000)
        self.assert_metrics({
            "slowlog_length": self.client.slowlog_len(),
            "slowlog_last_id": self.client.slowlog_get(1)[0]["id"],
        })
