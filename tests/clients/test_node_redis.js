import assert from "node:assert/strict";
import { test } from "node:test";

import { BasicClientSideCache, WatchError } from "redis";

import { nodeRedis, until } from "./support.js";

test("speaks RESP3 and identifies itself", async (t) => {
  const client = await nodeRedis(t, { name: "shop" });
  const info = await client.clientInfo();
  assert.equal(info.resp, 3);
  assert.equal(info.name, "shop");
  assert.match(await client.sendCommand(["CLIENT", "INFO"]), / lib-name=node-redis/);
});

test("decodes maps, sets, doubles and nulls", async (t) => {
  const client = await nodeRedis(t);
  await client.hSet("user", { name: "Zoë", visits: 1 });
  assert.deepEqual({ ...(await client.hGetAll("user")) }, { name: "Zoë", visits: "1" });
  await client.sAdd("tags", ["b", "a"]);
  assert.deepEqual((await client.sMembers("tags")).sort(), ["a", "b"]);
  const scores = [
    { value: "low", score: 0.1 },
    { value: "high", score: Infinity },
  ];
  await client.zAdd("scores", scores);
  assert.deepEqual(await client.zRangeWithScores("scores", 0, -1), scores);
  assert.deepEqual(await client.mGet(["absent", "user"]), [null, null]);
});

test("aborts a transaction whose watched key changed", async (t) => {
  const [client, rival] = [await nodeRedis(t), await nodeRedis(t)];
  await client.watch("stock");
  assert.deepEqual(await client.multi().set("stock", 5).decr("stock").exec(), ["OK", 4]);
  await client.watch("stock");
  await rival.decr("stock");
  await assert.rejects(client.multi().set("stock", 9).exec(), WatchError);
  assert.equal(await client.get("stock"), "3");
});

test("receives messages on a connection that also runs commands", async (t) => {
  const client = await nodeRedis(t);
  const seen = [];
  await client.subscribe("news", (message) => seen.push(`channel ${message}`));
  await client.pSubscribe("n*", (message) => seen.push(`pattern ${message}`));
  await client.sSubscribe("news", (message) => seen.push(`shard ${message}`));
  assert.equal(await client.publish("news", "one"), 2);
  assert.equal(await client.sPublish("news", "two"), 1);
  await until(() => seen.length >= 3);
  assert.deepEqual(seen, ["channel one", "pattern one", "shard two"]);
});

test("wakes a blocked consumer group", async (t) => {
  const [consumer, producer] = [await nodeRedis(t), await nodeRedis(t)];
  await producer.xGroupCreate("orders", "packers", "$", { MKSTREAM: true });
  const read = consumer.xReadGroup("packers", "ann", { key: "orders", id: ">" }, { BLOCK: 5000 });
  await until(async () => /^blocked_clients:1\r$/m.test(await producer.info("clients")));
  const id = await producer.xAdd("orders", "*", { item: "tea" });
  const [{ name, messages }] = await read;
  assert.deepEqual([name, messages[0].id, messages[0].message.item], ["orders", id, "tea"]);
  assert.equal(await consumer.xAck("orders", "packers", id), 1);
});

/** Caches a key in a new client, and checks that reading it again stays local. */
async function cached(t, key, prepare) {
  const cache = new BasicClientSideCache();
  const reader = await nodeRedis(t, { clientSideCache: cache });
  const writer = await nodeRedis(t);
  await prepare(writer);
  assert.equal(await reader.get(key), "old");
  assert.equal(await reader.get(key), "old");
  assert.deepEqual([cache.stats().missCount, cache.stats().hitCount], [1, 1]);
  return { cache, reader, writer };
}

test("the client-side cache drops a key that is written", async (t) => {
  const { cache, reader, writer } = await cached(t, "price", (c) => c.set("price", "old"));
  await writer.set("price", "new");
  await until(() => cache.size() === 0);
  assert.equal(await reader.get("price"), "new");
});

test("the client-side cache drops a key that expires untouched, and not early", async (t) => {
  const deadline = Date.now() + 3000;
  const expiration = { type: "PXAT", value: deadline };
  const { cache, reader } = await cached(t, "offer", (c) => c.set("offer", "old", { expiration }));
  await until(() => cache.size() === 0);
  assert.ok(Date.now() >= deadline);
  assert.equal(await reader.get("offer"), null);
});

test("the client-side cache empties on a flush", async (t) => {
  const { cache, reader, writer } = await cached(t, "menu", (c) => c.set("menu", "old"));
  await writer.flushAll();
  await until(() => cache.size() === 0);
  assert.equal(await reader.get("menu"), null);
});
