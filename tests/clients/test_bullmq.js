import assert from "node:assert/strict";
import { test } from "node:test";

import { FlowProducer, Queue, QueueEvents, Worker } from "bullmq";

import { address as connection, until } from "./support.js";

const options = { timeout: 10_000 };

/** Opens a queue with a worker and an event listener, none of which may report an error. */
async function open(t, name, processor, workerOptions = {}) {
  const queue = new Queue(name, { connection });
  const events = new QueueEvents(name, { connection, lastEventId: "0" });
  const worker = new Worker(name, processor, { connection, ...workerOptions });
  const parts = [worker, events, queue];
  const errors = [];
  for (const part of parts) part.on("error", (error) => errors.push(error));
  t.after(async () => {
    await Promise.all(parts.map((part) => part.close()));
    assert.deepEqual(errors, []);
  });
  await Promise.all(parts.map((part) => part.waitUntilReady()));
  return { queue, events };
}

test("returns a job's result, and lists the worker", options, async (t) => {
  const { queue, events } = await open(t, "sums", async ({ data }) => data.a + data.b);
  const job = await queue.add("sum", { a: 2, b: 40 });
  assert.equal(await job.waitUntilFinished(events), 42);
  assert.equal(await job.getState(), "completed");
  assert.equal((await queue.getWorkers()).length, 1);
});

test("runs delayed jobs in the order they fall due, and never early", options, async (t) => {
  const runs = [];
  const { queue } = await open(t, "delays", async (job) => {
    runs.push({ name: job.name, early: Date.now() < job.timestamp + job.data.delay });
  });
  const timestamp = Date.now();
  const job = (name, delay) => ({ name, data: { delay }, opts: { delay, timestamp } });
  await queue.addBulk([job("c", 600), job("a", 200), job("b", 232)]);
  await until(() => runs.length === 3);
  assert.deepEqual(
    runs,
    ["a", "b", "c"].map((name) => ({ name, early: false })),
  );
});

test("retries with backoff until a job succeeds or has no attempts left", options, async (t) => {
  const { queue, events } = await open(t, "retries", async (job) => {
    if (job.attemptsMade < 2) throw new Error(`attempt ${job.attemptsMade + 1}`);
    return Date.now() - job.timestamp;
  });
  const backoff = { type: "exponential", delay: 50 };
  const lucky = await queue.add("lucky", {}, { attempts: 3, backoff });
  assert.ok((await lucky.waitUntilFinished(events)) >= 50 + 100);
  const doomed = await queue.add("doomed", {}, { attempts: 2, backoff });
  await assert.rejects(doomed.waitUntilFinished(events), /attempt 2/);
  assert.deepEqual(await queue.getJobCounts("completed", "failed"), { completed: 1, failed: 1 });
});

test("resumes a paused queue in order of priority", options, async (t) => {
  const order = [];
  const { queue } = await open(t, "priorities", async (job) => order.push(job.opts.priority));
  await queue.pause();
  for (const priority of [2_000_000, 1, 30]) await queue.add("job", {}, { priority });
  assert.deepEqual(order, []);
  await queue.resume();
  await until(() => order.length === 3);
  assert.deepEqual(order, [1, 30, 2_000_000]);
});

test("runs each of many jobs once, then removes the queue", options, async (t) => {
  const seen = [];
  const { queue } = await open(t, "bulk", async (job) => seen.push(job.data), { concurrency: 20 });
  const numbers = Array.from({ length: 500 }, (_, i) => i + 1);
  await queue.addBulk(numbers.map((data) => ({ name: "job", data })));
  await until(async () => (await queue.getCompletedCount()) === numbers.length);
  seen.sort((a, b) => a - b);
  assert.deepEqual(seen, numbers);
  await queue.obliterate();
  assert.equal(await queue.getCompletedCount(), 0);
});

test("runs a parent after its children", options, async (t) => {
  const { events } = await open(t, "flows", async (job) =>
    job.name === "child" ? job.data.n : Object.values(await job.getChildrenValues()).sort(),
  );
  const flows = new FlowProducer({ connection });
  t.after(() => flows.close());
  const children = [1, 2, 3].map((n) => ({ name: "child", queueName: "flows", data: { n } }));
  const { job } = await flows.add({ name: "parent", queueName: "flows", children });
  assert.deepEqual(await job.waitUntilFinished(events), [1, 2, 3]);
});
