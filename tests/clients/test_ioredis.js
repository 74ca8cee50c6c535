import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";

import { ioredis, until } from "./support.js";

test("keeps binary values in the selected database", async (t) => {
  const [client, other] = [await ioredis(t, { db: 3 }), await ioredis(t)];
  const value = Buffer.from(Array.from({ length: 1 << 20 }, (_, i) => i % 256));
  await client.set("blob", value);
  assert.ok(value.equals(await client.getBuffer("blob")));
  assert.equal(await other.exists("blob"), 0);
});

test("reports each error of a pipeline or transaction in its place", async (t) => {
  const client = await ioredis(t);
  for (const batch of [client.pipeline(), client.multi()]) {
    const [set, push, increment] = await batch.set("n", 1).lpush("n", "x").incr("n").exec();
    assert.deepEqual(set, [null, "OK"]);
    assert.match(push[0].message, /^WRONGTYPE/);
    assert.deepEqual(increment, [null, 2]);
  }
});

test("scans every key that automatic pipelining wrote", async (t) => {
  const client = await ioredis(t, { enableAutoPipelining: true });
  const keys = Array.from({ length: 2000 }, (_, i) => `item:${i}`);
  await Promise.all(keys.map((key) => client.set(key, "x")));
  const pages = await client.scanStream({ match: "item:*", count: 100 }).toArray();
  assert.deepEqual(new Set(pages.flat()), new Set(keys));
});

test("hears of an expired key", async (t) => {
  const [client, subscriber] = [await ioredis(t), await ioredis(t)];
  const expired = [];
  subscriber.on("message", (_, key) => expired.push(key));
  await client.config("SET", "notify-keyspace-events", "Ex");
  await subscriber.subscribe("__keyevent@0__:expired");
  await client.set("session", "x", "PX", 50);
  await until(() => expired.length > 0);
  assert.deepEqual(expired, ["session"]);
});

test("subscribes again after its connection is killed", async (t) => {
  const [client, subscriber] = [await ioredis(t), await ioredis(t, { retryStrategy: () => 10 })];
  const messages = [];
  subscriber.on("message", (_, message) => messages.push(message));
  const id = await subscriber.client("ID");
  await subscriber.subscribe("alerts");
  assert.equal(await client.client("KILL", "ID", id), 1);
  await until(async () => (await client.publish("alerts", "back")) === 1);
  await until(() => messages.includes("back"));
});

test("parses MONITOR's lines", async (t) => {
  const client = await ioredis(t);
  const monitor = await client.monitor();
  t.after(() => monitor.disconnect());
  const commands = [];
  monitor.on("monitor", (_, command) => commands.push(command));
  await client.set("greeting", "hello there");
  await until(() => commands.length > 0);
  assert.deepEqual(commands, [["set", "greeting", "hello there"]]);
});

test("runs a custom command, also once the server has forgotten its script", async (t) => {
  const client = await ioredis(t);
  client.defineCommand("unlock", {
    numberOfKeys: 1,
    lua: "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0",
  });
  await client.set("lock", "mine", "PX", 60_000, "NX");
  assert.equal(await client.unlock("lock", "theirs"), 0);
  await client.script("FLUSH");
  assert.equal(await client.unlock("lock", "mine"), 1);
});
