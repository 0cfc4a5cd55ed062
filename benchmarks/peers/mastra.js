// Mastra's side of benchmarks/cpu.py: node cpu.js STREAMS REPEATS DELAY_IN_MS SENTENCE
import { smoothStream } from "@mastra/core/stream";

const [streams, repeats, delayInMs, sentence] = process.argv.slice(2).map((value) => JSON.parse(value));
const chunks = sentence
  .repeat(repeats)
  .match(/.{1,4}/g)
  .map((text) => ({ type: "text-delta", runId: "run", from: "AGENT", payload: { id: "text", text } }));

async function read() {
  let pieces = 0;
  const smooth = smoothStream({ delayInMs, chunking: "word" });
  for await (const _ of ReadableStream.from(chunks).pipeThrough(smooth)) pieces++;
  return pieces;
}

async function measure() {
  const start = process.cpuUsage();
  const counts = await Promise.all(Array.from({ length: streams }, read));
  const { user, system } = process.cpuUsage(start);
  return [(user + system) / 1e6, counts.reduce((sum, count) => sum + count)];
}

await measure(); // lets the compiler warm up
console.log(JSON.stringify(await measure()));
