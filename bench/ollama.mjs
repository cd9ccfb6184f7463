// A real model under a real Ollama. It is skipped unless asked for:
//   OLLAMA_HOST=127.0.0.1:11434 BENCH_OLLAMA_MODEL=smol npm run bench -- ollama
// BENCH_OLLAMA_RECORD names a file for every reply and verdict.
import { writeFileSync } from "node:fs";
import { OllamaClient, runBenchmark } from "proviso";

/** The six problems with the shortest solutions. */
const IDS = ["CO-005", "CO-002", "CO-003", "TX-006", "RL-005", "CB-006"];
const MODES = {
  "bare counterexample": { useCe2p: false, useRepair: false },
  CE2P: { useCe2p: true, useRepair: false },
  "CE2P and repair": { useCe2p: true, useRepair: true },
};

/** @returns {Promise<{ name: string, value: number, unit: string }[]>} */
export default async function () {
  const { OLLAMA_HOST: baseUrl, BENCH_OLLAMA_MODEL: model, BENCH_OLLAMA_RECORD: record } = process.env;
  if (!baseUrl || !model) {
    console.error("ollama: skipped; set OLLAMA_HOST and BENCH_OLLAMA_MODEL to run it");
    return [];
  }
  const client = new OllamaClient({ baseUrl, model, temperature: 0, seed: 1, maxTokens: 200 });
  // A conversation is sent once, so that the modes start from the same first attempts.
  /** @type {Map<string, import("proviso").Reply | Error>} */
  const replies = new Map();
  /** @type {import("proviso").LlmFunction} */
  const llm = async (messages) => {
    const key = JSON.stringify(messages);
    if (!replies.has(key)) replies.set(key, await client.complete(messages).catch((error) => error));
    const reply = replies.get(key);
    if (reply instanceof Error) throw reply;
    return reply;
  };
  const [rows, reports] = [[], {}];
  for (const [mode, settings] of Object.entries(MODES)) {
    /** @param {import("proviso").BenchmarkEvent} event */
    const onEvent = (event) => event.type === "row" && console.error(`${mode}: ${event.row.id} ${event.row.outcome}`);
    const report = await runBenchmark({
      ids: IDS,
      llm,
      maxIterations: 2,
      checkTimeoutMs: 60_000,
      onEvent,
      ...settings,
    });
    reports[mode] = report;
    if (record) writeFileSync(record, JSON.stringify({ model, reports }, null, 2));
    if (report.error) throw new Error(report.error.message);
    const unit = `of ${report.total}`;
    const atOnce = report.rows.filter((row) => row.passed && row.synthesis.iterations === 1).length;
    if (rows.length === 0) rows.push({ name: `${model}, first attempt`, value: atOnce, unit });
    rows.push({ name: `${model}, ${mode}: solved by the model`, value: report.passed - report.repaired, unit });
    if (settings.useRepair) rows.push({ name: `${model}, ${mode}: solved by repair`, value: report.repaired, unit });
  }
  return rows;
}
