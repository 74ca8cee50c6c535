"""What the Python programs share. The runner describes the server in the environment."""

import os
import socket
import subprocess
import tempfile
import time
import unittest

import redis

HOST = "127.0.0.1"
PORT = int(os.environ["MAYFLY_PORT"])
URL = f"redis://{HOST}:{PORT}"

given_ports = set()


def until(condition, seconds=10):
    """Returns the first true result of condition(), or fails."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"the condition was still false after {seconds} s")
        time.sleep(0.01)
    return result


def free_port():
    """Never returns a port twice: the program that got it may not have bound it yet."""
    while True:
        with socket.create_server((HOST, 0)) as listener:
            port = listener.getsockname()[1]
        if port not in given_ports:
            given_ports.add(port)
            return port


def unless_cut_off(request, *arguments):
    """Returns the result of the request, or None if its connection fails."""
    try:
        return request(*arguments)
    except (redis.ConnectionError, redis.TimeoutError):
        return None


class ServerTest(unittest.TestCase):
    """Starts each test with no keys, and with a connection in self.client."""

    def setUp(self):
        self.client = self.connect()
        self.client.flushall()

    def connect(self, port=PORT, **options):
        client = redis.Redis(HOST, port, socket_timeout=10, **options)
        self.addCleanup(client.connection_pool.disconnect)
        return client

    def spawn(self, *command):
        """Runs a program in a folder of its own, until the end of the test."""
        folder = self.enterContext(tempfile.TemporaryDirectory())
        process = subprocess.Popen([str(word) for word in command], cwd=folder)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def start_server(self, *arguments, port=None, **options):
        """Starts another Mayfly, and returns a client that also has its port and its process."""
        port = port or free_port()
        client = self.connect(port, **options)
        client.port = port
        client.process = self.spawn(
            os.environ["MAYFLY_SERVER"], "--bind", HOST, "--port", port, "--save", "", *arguments
        )
        until(lambda: unless_cut_off(client.ping))
        return client
