"""RQ, with its forking worker."""

import operator
import subprocess
import sys
from datetime import timedelta

from rq import Queue, Retry, Worker, get_current_job
from rq.command import send_shutdown_command

from support import URL, ServerTest, until


def succeed_on_third_attempt():
    attempt = get_current_job().connection.incr("attempts")
    if attempt < 3:
        raise RuntimeError("not yet")
    return attempt


class RqTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.queue = Queue(connection=self.client)

    def drain(self):
        Worker([self.queue], connection=self.client).work(burst=True)

    def test_a_job_waits_for_the_one_it_depends_on(self):
        first = self.queue.enqueue(operator.add, 2, 3)
        second = self.queue.enqueue(operator.mul, 6, 7, depends_on=first)
        self.assertEqual(second.get_status(), "deferred")
        self.drain()
        self.assertEqual((first.return_value(), second.return_value()), (5, 42))

    def test_a_job_is_retried(self):
        job = self.queue.enqueue(succeed_on_third_attempt, retry=Retry(max=2))
        self.drain()
        self.assertEqual((job.get_status(), job.return_value()), ("finished", 3))

    def test_a_failure_is_kept_with_its_traceback(self):
        job = self.queue.enqueue(operator.truediv, 1, 0)
        self.drain()
        self.assertEqual(self.queue.failed_job_registry.get_job_ids(), [job.id])
        self.assertIn("ZeroDivisionError", job.latest_result().exc_string)

    def test_a_waiting_worker_runs_a_scheduled_job_and_obeys_a_shutdown(self):
        job = self.queue.enqueue_in(timedelta(seconds=1), operator.neg, 7)
        worker = subprocess.Popen(
            [sys.executable, "-Bm", "rq.cli", "worker", "--with-scheduler", "--url", URL]
        )
        self.addCleanup(worker.kill)
        until(lambda: job.get_status() == "finished", seconds=20)
        self.assertEqual(job.return_value(), -7)
        [listed] = Worker.all(connection=self.client)
        self.assertRegex(listed.ip_address, r"^127\.0\.0\.1:\d+$")
        send_shutdown_command(self.client, listed.name)
        self.assertEqual(worker.wait(10), 0)
