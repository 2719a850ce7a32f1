// The strip that shows background jobs, on every page.
import { get, post } from "./api.js";
import { badge, button, count, fill, h } from "./ui.js";

const TONES = { DONE: "good", FAILED: "bad", CANCELLED: "warn", RUNNING: "info", QUEUED: "plain" };

const shown = new Map();
const isOver = (job) => job.state !== "RUNNING" && job.state !== "QUEUED";

/** Starts a job, and shows it until it is dismissed. */
export async function startJob(path, fields) {
  follow(await post(path, fields));
}

export async function showRunningJobs() {
  (await get("jobs")).filter((job) => !isOver(job)).forEach(follow);
}

async function follow(job) {
  let misses = 0;
  while (!isOver(job)) {
    shown.set(job.id, job);
    draw();
    await new Promise((resolve) => setTimeout(resolve, 300));
    try {
      job = await get(`jobs/${job.id}`);
      misses = 0;
    } catch {
      // Behind a load balancer, only some requests reach the instance that has the job.
      if (++misses === 30) job = { ...job, state: "FAILED", error: "Its instance can't be reached. It may still be running." };
    }
  }
  shown.set(job.id, job);
  draw();
  window.dispatchEvent(new Event("eda:changed"));
}

function draw() {
  fill(document.getElementById("jobs"), [...shown.values()].map(row));
}

function row(job) {
  const known = job.total > 0 || isOver(job);
  return h(
    "div.job",
    null,
    badge(job.state.toLowerCase(), TONES[job.state]),
    h("span.what", null, job.description, job.error && h("span.bad", null, ` — ${job.error}`)),
    h("progress", { "aria-label": job.description, max: job.total || 1, value: known ? (job.state === "DONE" ? job.total || 1 : job.done) : null }),
    h("span.number", null, job.total > 0 ? `${count(job.done)} of ${count(job.total)}` : count(job.done)),
    isOver(job)
      ? button("Dismiss", () => shown.delete(job.id) && draw(), "quiet")
      : button("Cancel", () => post("jobs/cancel", { id: job.id }), "quiet"),
  );
}
