import { expect, test } from "vitest";
import { eventually, reply, startTarget } from "@/tests/execution/world";
import { setUpInstallation } from "@/tests/operating/installation";

test("F27: channel list reports what the server found, whichever secrets its own shell has", async () => {
  const [working, refusing] = [await startTarget(), await startTarget()];
  refusing.always(reply(403));
  const channel = (name) => ({ type: "slack", url: `\${secret.${name}}`, events: ["request.held"] });
  const { start, cli, run } = await setUpInstallation("sqlite", {
    channels: { working: channel("WORKING"), refusing: channel("REFUSING"), unset: channel("UNSET") },
  });
  const { agent } = await start({ HOLDPOINT_SECRET_WORKING: working.url, HOLDPOINT_SECRET_REFUSING: refusing.url });
  await agent.submit({ action: "held.pay", payload: {} });
  await eventually(async () =>
    expect((await cli("channel", "list")).items).toMatchObject([
      { name: "working", state: "ok", fault: null },
      { name: "refusing", state: "broken", fault: expect.stringContaining("403") },
      { name: "unset", state: "broken", fault: expect.stringContaining("HOLDPOINT_SECRET_UNSET") },
    ]),
  );
  expect((await run(["doctor"])).stdout).toMatch(
    /failed +channel working: Not set in this shell: HOLDPOINT_SECRET_WORKING/,
  );
});
