// Every example and lesson step of the playground has the outcome that its text describes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parseSpec, verify } from "proviso";
import { EXAMPLES } from "../web/content/examples.js";
import { LESSONS } from "../web/content/lessons.js";

async function outcome({ code, contract }) {
  return (await verify(code, parseSpec(contract), { timeoutMs: 60_000 })).status;
}

for (const { title, steps } of [{ title: "Verify", steps: EXAMPLES }, ...LESSONS])
  for (const step of steps) test(`${title}: ${step.title}`, async () => assert.equal(await outcome(step), step.expect));
