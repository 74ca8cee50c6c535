"""Celery, with the server as both broker and result store. The worker imports this file too."""

import subprocess
import sys
import time
import unittest

from celery import Celery, chord

from support import URL

app = Celery("test_celery", broker=f"{URL}/0", backend=f"{URL}/1")


@app.task
def divide(a, b):
    return a / b


@app.task
def total(numbers):
    return sum(numbers)


@app.task
def now():
    return time.time()


@app.task(bind=True)
def succeed_on_third_attempt(task):
    if task.request.retries < 2:
        raise task.retry(countdown=0)
    return task.request.retries + 1


class CeleryTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        worker = subprocess.Popen(
            [sys.executable, "-Bm", "celery", "--app", __name__, "worker", "--concurrency", "2",
             "--hostname", "worker@test", "--without-mingle"]
        )
        cls.addClassCleanup(worker.wait, 15)
        cls.addClassCleanup(worker.terminate)
        now.delay().get(timeout=20)

    def test_a_chain_passes_results_on(self):
        self.assertEqual((divide.s(84, 2) | divide.s(6))().get(timeout=10), 7)

    def test_a_chord_gathers_its_group(self):
        result = chord(divide.s(n, 1) for n in range(20))(total.s())
        self.assertEqual(result.get(timeout=10), 190)

    def test_an_exception_reaches_the_caller(self):
        self.assertRaises(ZeroDivisionError, divide.delay(1, 0).get, timeout=10)

    def test_a_task_is_retried(self):
        self.assertEqual(succeed_on_third_attempt.delay().get(timeout=10), 3)

    def test_a_countdown_delays_a_task(self):
        due = time.time() + 0.3
        self.assertGreaterEqual(now.apply_async(countdown=0.3).get(timeout=10), due - 0.01)

    def test_the_worker_answers_a_broadcast(self):
        self.assertEqual(app.control.ping(timeout=10, limit=1), [{"worker@test": {"ok": "pong"}}])
