"""Two shards behind the stock proxy."""

import os
import tempfile

from support import HOST, PORT, ServerTest, free_port, unless_cut_off, until


class NutcrackerTest(ServerTest):
    def test_keys_are_spread_over_the_shards_and_expire_there(self):
        shards = [self.client, self.start_server()]
        port = free_port()
        config = self.enterContext(tempfile.NamedTemporaryFile("w", suffix=".yml"))
        config.write(
            f"main:\n  listen: {HOST}:{port}\n  redis: true\n  distribution: ketama\n"
            f"  hash: murmur\n  servers:\n"
            f"   - {HOST}:{PORT}:1 first\n   - {HOST}:{shards[1].port}:1 second\n"
        )
        config.flush()
        self.spawn(
            os.environ["MAYFLY_NUTCRACKER"], "-c", config.name, "-o", "log",
            "-a", HOST, "-s", free_port(),
        )
        proxy = self.connect(port)
        until(lambda: unless_cut_off(proxy.ping))

        keys = [f"key:{number}" for number in range(200)]
        proxy.mset({key: key for key in keys})
        self.assertEqual(proxy.mget(keys), [key.encode() for key in keys])
        sizes = [shard.dbsize() for shard in shards]
        self.assertEqual(sum(sizes), len(keys))
        self.assertGreater(min(sizes), 50)
        for key in keys:
            proxy.pexpire(key, 50)
        until(lambda: all(shard.dbsize() == 0 for shard in shards))
