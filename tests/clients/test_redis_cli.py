"""The modes of redis-cli that do more than send one command."""

import os
import re
import subprocess

from support import PORT, ServerTest

CLI = [os.environ["MAYFLY_REDIS_CLI"], "-p", str(PORT)]


class RedisCliTest(ServerTest):
    def cli(self, *arguments, stdin="", status=0):
        done = subprocess.run(
            [*CLI, *arguments], input=stdin, capture_output=True, text=True, timeout=20
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        if status == 0:
            self.assertEqual(done.stderr, "")
        return done.stdout

    def add_small_and_big_keys(self):
        for name, size in ("small", 1), ("big", 500):
            members = {f"member:{n}": n for n in range(size)}
            self.client.set(f"{name}:string", "x" * size)
            self.client.rpush(f"{name}:list", *members)
            self.client.sadd(f"{name}:set", *members)
            self.client.hset(f"{name}:hash", mapping=members)
            self.client.zadd(f"{name}:zset", members)
            for member in members:
                self.client.xadd(f"{name}:stream", {"name": member})

    def biggest(self, mode):
        """Returns the size that a mode reports for the biggest key of each type."""
        output = self.cli(mode)
        self.assertIn("Sampled 12 keys", output)
        found = re.findall(r'^Biggest +(\w+) found "big:\1" has (\d+) ', output, re.MULTILINE)
        self.assertEqual(len(found), 6, output)
        return {kind: int(size) for kind, size in found}

    def test_pipe_takes_both_protocol_and_inline_commands(self):
        commands = "".join(
            f"*2\r\n$4\r\nINCR\r\n$5\r\ncount\r\nSET key:{n} {n}\r\n" for n in range(20000)
        )
        self.assertIn("errors: 0, replies: 40000", self.cli("--pipe", stdin=commands))
        self.assertEqual(self.client.mget("count", "key:19999"), [b"20000", b"19999"])
        self.assertEqual(self.client.dbsize(), 20001)

    def test_pipe_counts_errors(self):
        output = self.cli("--pipe", stdin="SET a x\r\nINCR a\r\nSET b y\r\n", status=1)
        self.assertIn("errors: 1, replies: 3", output)

    def test_scan(self):
        keys = {f"{kind}:{n}" for kind in ("user", "order") for n in range(1000)}
        self.client.mset(dict.fromkeys(keys, "x"))
        self.assertEqual(set(self.cli("--scan").split()), keys)
        self.assertEqual(
            set(self.cli("--scan", "--pattern", "user:?").split()), {f"user:{n}" for n in range(10)}
        )

    def test_bigkeys(self):
        self.add_small_and_big_keys()
        self.assertEqual(set(self.biggest("--bigkeys").values()), {500})

    def test_memkeys(self):
        self.add_small_and_big_keys()
        for kind, size in self.biggest("--memkeys").items():
            self.assertGreaterEqual(size, 500, kind)
            self.assertEqual(size, self.client.memory_usage(f"big:{kind}"), kind)

    def test_stat(self):
        self.client.mset({"a": 1, "b": 2, "c": 3})
        # It runs until it is stopped, and flushes lines only to a terminal.
        reader, writer = os.openpty()
        with open(reader) as lines:
            with subprocess.Popen([*CLI, "--stat", "-i", "0.05"], stdout=writer) as process:
                os.close(writer)
                try:
                    _, heading, _, row = (lines.readline() for _ in range(4))
                finally:
                    process.kill()
        self.assertRegex(heading, r"^keys +mem +clients +blocked +requests +connections")
        self.assertRegex(row, r"^3 +[\d.]+[KMG] +2 +0 +\d+ \(\+[1-9]\d*\) +[1-9]\d* *$")
