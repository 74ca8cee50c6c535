"""What the Python programs share. The runner describes the server in the environment."""

import os
import time
import unittest

import redis

HOST = "127.0.0.1"
PORT = int(os.environ["MAYFLY_PORT"])
URL = f"redis://{HOST}:{PORT}"


def until(condition, seconds=10):
    """Returns the first true result of condition(), or fails."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"the condition was still false after {seconds} s")
        time.sleep(0.01)
    return result


class ServerTest(unittest.TestCase):
    """Starts each test with no keys, and with a connection in self.client."""

    def setUp(self):
        self.client = self.connect()
        self.client.flushall()

    def connect(self, port=PORT, **options):
        client = redis.Redis(HOST, port, socket_timeout=10, **options)
        self.addCleanup(client.connection_pool.disconnect)
        return client
