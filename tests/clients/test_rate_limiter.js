import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { RateLimiterRedis, RateLimiterRes } from "rate-limiter-flexible";

import { ioredis, nodeRedis } from "./support.js";

for (const connect of [ioredis, nodeRedis]) {
  const limiter = async (t, options) =>
    new RateLimiterRedis({
      storeClient: await connect(t),
      useRedisPackage: connect === nodeRedis,
      keyPrefix: connect.name,
      ...options,
    });

  test(`${connect.name}: two servers share one allowance`, async (t) => {
    const options = { points: 10, duration: 60 };
    const limiters = [await limiter(t, options), await limiter(t, options)];
    const results = await Promise.allSettled(
      Array.from({ length: 50 }, (_, i) => limiters[i % 2].consume("shared")),
    );
    assert.equal(results.filter(({ value }) => value).length, 10);
    assert.equal(results.filter(({ reason }) => reason instanceof RateLimiterRes).length, 40);
  });

  test(`${connect.name}: the allowance returns when the window ends`, async (t) => {
    const limits = await limiter(t, { points: 2, duration: 2 });
    const { msBeforeNext } = await limits.consume("window", 2);
    assert.ok(msBeforeNext > 0 && msBeforeNext <= 2000);
    await assert.rejects(limits.consume("window"), RateLimiterRes);
    await sleep(msBeforeNext + 10);
    assert.equal((await limits.consume("window")).remainingPoints, 1);
  });

  test(`${connect.name}: a block outlasts the window until it is lifted`, async (t) => {
    const limits = await limiter(t, { points: 1, duration: 5, blockDuration: 600 });
    await assert.rejects(limits.consume("blocked", 2), RateLimiterRes);
    assert.ok((await limits.get("blocked")).msBeforeNext > 500_000);
    assert.equal(await limits.delete("blocked"), true);
    assert.equal(await limits.get("blocked"), null);
  });
}
