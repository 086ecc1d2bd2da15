import { expect, onTestFinished, test } from "vitest";
import { createInstallation } from "@/tests/support/server";
import { startHttpTarget } from "@/tests/support/targets";

test("the demo says that its port is taken, and ends", async () => {
  const [installation, other] = [createInstallation(), await startHttpTarget()];
  onTestFinished(other.close);
  onTestFinished(installation.remove);
  const { code, stderr } = await installation.run(["demo"], { env: { PORT: String(other.port) } });
  expect([code, stderr]).toEqual([1, expect.stringContaining("another program uses that port")]);
});
