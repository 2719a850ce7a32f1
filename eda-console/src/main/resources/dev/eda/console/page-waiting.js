import { get } from "./api.js";
import { envelope, value } from "./event.js";
import { badge, button, card, code, dialog, empty, fill, heading, paged, simpleName, table, time } from "./ui.js";

const STATES = { retrying: "warn", held: "plain", waiting: "info" };

export default async function (root, page) {
  const { listener } = page.parameters;
  const open = (item) => button("Open", () => dialog(item.event.type, envelope(item.event)));
  const common = { Event: (item) => code(item.event.type), Key: (item) => value(item.event.key) };

  async function draw() {
    const parked = await paged(
      (after) => get("parked", { listener, after }),
      (items) =>
        table(items, {
          ...common,
          Listener: (item) => item.listener,
          State: (item) => badge(item.state, STATES[item.state]),
          "#Attempts": (item) => item.attempts,
          "Last failure": (item) => item.exception && simpleName(item.exception),
          "Next try": (item) => item.dueAt && time(item.dueAt),
          Actions: open,
        }),
      empty("Nothing is parked", "Retries, the events held behind them, and those of a paused listener wait here."),
    );
    const delayed = await paged(
      (after) => get("delayed", { after }),
      (items) => table(items, { ...common, Due: (item) => time(item.dueAt), Actions: open }),
      empty("Nothing is delayed", "Events with a deliverAt wait here until it comes."),
    );
    fill(
      root,
      heading("Waiting", "Events that are stored for later", button("Refresh", draw)),
      page.overview().database
        ? [card(listener ? `Parked for ${listener}` : "Parked", parked), card("Delayed", delayed)]
        : card(null, empty("There is no database", "Retries wait in memory, where they can't be listed.")),
    );
  }
  await draw();
}
