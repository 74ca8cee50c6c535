"""redis-py, over TCP and TLS."""

import os
from concurrent.futures import ThreadPoolExecutor

import redis

from support import ServerTest, until


class RedisPyTest(ServerTest):
    def test_parses_introspection(self):
        client = self.connect(client_name="reports", decode_responses=True)
        client.set("kept", 1)
        client.set("fleeting", 1, ex=100)
        info = client.info()
        self.assertRegex(info["redis_version"], r"^\d+\.\d+\.\d+$")
        self.assertEqual((info["db0"]["keys"], info["db0"]["expires"]), (2, 1))
        self.assertEqual(client.client_info()["name"], "reports")
        self.assertIn("reports", [entry["name"] for entry in client.client_list()])
        self.assertEqual(client.command()["get"]["arity"], 2)

    def test_optimistic_transactions_lose_no_update(self):
        def increment(pipe):
            value = int(pipe.get("counter") or 0)
            pipe.multi()
            pipe.set("counter", value + 1)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: self.client.transaction(increment, "counter"), range(200)))
        self.assertEqual(self.client.get("counter"), b"200")

    def test_a_watched_key_that_expires_aborts_the_transaction(self):
        with self.client.pipeline() as pipe:
            self.client.set("lease", 1)
            self.client.pexpire("lease", 2000)
            pipe.watch("lease")
            until(lambda: self.client.dbsize() == 0)
            pipe.multi()
            pipe.set("lease", 2)
            self.assertRaises(redis.WatchError, pipe.execute)

    def test_keyspace_events_tell_the_life_of_a_key(self):
        self.client.config_set("notify-keyspace-events", "KA")
        self.addCleanup(self.client.config_set, "notify-keyspace-events", "")
        with self.client.pubsub() as events:
            events.psubscribe("__keyspace@0__:*")
            self.assertEqual(events.get_message(timeout=5)["type"], "psubscribe")
            self.client.pipeline().rpush("cart", "tea").pexpire("cart", 50).execute()
            seen = [events.get_message(timeout=5)["data"] for _ in range(3)]
        self.assertEqual(seen, [b"rpush", b"expire", b"expired"])

    def test_a_lock_passes_on_when_it_expires(self):
        first, second = self.client.lock("lock", timeout=60), self.client.lock("lock", timeout=60)
        self.assertTrue(first.acquire(blocking=False))
        self.assertFalse(second.acquire(blocking=False))
        first.extend(0.05, replace_ttl=True)
        self.assertTrue(second.acquire(blocking_timeout=5))
        self.assertRaises(redis.exceptions.LockNotOwnedError, first.release)
        second.release()
        self.assertFalse(second.locked())

    def test_a_user_is_held_to_its_rules(self):
        self.client.acl_setuser(
            "viewer", enabled=True, passwords=["+secret"], categories=["+@read"], keys=["page:*"]
        )
        self.client.set("page:1", "hello")
        viewer = self.connect(username="viewer", password="secret")
        self.assertEqual(viewer.get("page:1"), b"hello")
        self.assertRaises(redis.exceptions.NoPermissionError, viewer.get, "private")
        self.assertRaises(redis.exceptions.NoPermissionError, viewer.delete, "page:1")
        with self.assertRaisesRegex(redis.RedisError, "invalid username-password pair"):
            self.connect(username="viewer", password="wrong").ping()
        reasons = [entry["reason"] for entry in self.client.acl_log()]
        self.assertEqual(reasons, ["auth", "command", "key"])

    def connect_tls(self, **options):
        return self.connect(
            int(os.environ["MAYFLY_TLS_PORT"]),
            ssl=True,
            ssl_ca_certs=os.environ["MAYFLY_TLS_CERT"],
            ssl_check_hostname=True,
            **options,
        )

    def test_tls_carries_large_values_and_pipelines(self):
        secure = self.connect_tls(
            ssl_certfile=os.environ["MAYFLY_TLS_CERT"], ssl_keyfile=os.environ["MAYFLY_TLS_KEY"]
        )
        value = bytes(range(256)) * 16384
        secure.set("blob", value)
        self.assertTrue(secure.get("blob") == value == self.client.get("blob"))
        pipe = secure.pipeline(transaction=False)
        for _ in range(5000):
            pipe.incr("counter")
        self.assertEqual(pipe.execute(), list(range(1, 5001)))

    def test_tls_refuses_a_client_without_a_certificate(self):
        self.assertRaises(redis.ConnectionError, self.connect_tls().ping)
