import assert from "node:assert/strict";
import { env } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

import Redis from "ioredis";
import { createClient } from "redis";

export const address = { host: "127.0.0.1", port: Number(env.MAYFLY_PORT) };

/** Connects node-redis for the length of a test. A lost connection is an error. */
export async function nodeRedis(t, options = {}) {
  const socket = { ...address, reconnectStrategy: false };
  const client = await createClient({ RESP: 3, socket, ...options }).connect();
  t.after(() => client.destroy());
  return client;
}

/** Connects ioredis for the length of a test. A lost connection is an error. */
export async function ioredis(t, options = {}) {
  const client = new Redis({ ...address, lazyConnect: true, retryStrategy: null, ...options });
  t.after(() => client.disconnect());
  await client.connect();
  return client;
}

/** Waits for a condition, and fails after five seconds. */
export async function until(condition) {
  const deadline = Date.now() + 5000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `timed out waiting for ${condition}`);
    await sleep(5);
  }
}
