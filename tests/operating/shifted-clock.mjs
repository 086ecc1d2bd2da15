// Preloaded into a process, this moves its system clock by the milliseconds in the file that CLOCK_SHIFT_FILE names.
import { readFileSync } from "node:fs";

const realNow = Date.now;
const shiftedNow = () => realNow() + Number(readFileSync(process.env.CLOCK_SHIFT_FILE, "utf8"));

Date.now = shiftedNow;
globalThis.Date = new Proxy(Date, {
  construct: (target, values, newTarget) =>
    Reflect.construct(target, values.length > 0 ? values : [shiftedNow()], newTarget),
});
