import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { apiClient } from "../support/client";
import { createInstallation } from "../support/server";
import { startHttpTarget } from "../support/targets";
import { closing, makeCertificate } from "../transports/fixtures";

it("over real TLS a call reaches a trusted target, and fails at once without reaching any other", async () => {
  const certificates = {
    trusted: makeCertificate(),
    untrusted: makeCertificate(),
    misnamed: makeCertificate("DNS:other.test"),
  };
  const targets = {
    trusted: closing(await startHttpTarget(undefined, certificates.trusted)),
    untrusted: closing(await startHttpTarget(undefined, certificates.untrusted)),
    misnamed: closing(await startHttpTarget(undefined, certificates.misnamed)),
  };
  const eachTarget = (entry) =>
    Object.fromEntries(Object.entries(targets).map(([name, { url }]) => [name, entry(name, url)]));
  const installation = createInstallation();
  onTestFinished(installation.remove);
  const authorities = join(installation.folder, "authorities.pem");
  writeFileSync(authorities, certificates.trusted.cert + certificates.misnamed.cert);
  await installation.applyPolicy(
    JSON.stringify({
      connectors: eachTarget((_name, baseUrl) => ({ type: "http", baseUrl })),
      actions: eachTarget((connector) => ({ connector, call: "PUT /records", idempotent: true })),
      rules: [{ id: "all", action: "*", effect: "allow" }],
    }),
  );
  const { key } = await installation.cli("agent", "add", "clerk");
  const { url } = await installation.serve({ NODE_EXTRA_CA_CERTS: authorities });
  const run = async (action) =>
    (await apiClient(url, key).post("/requests?wait=8", { action, payload: { id: 7 } })).body;

  expect(await run("trusted")).toMatchObject({ status: "completed", result: { body: { ok: true } } });
  expect(targets.trusted.received).toMatchObject([{ method: "PUT", body: '{"id":7}' }]);
  for (const name of ["untrusted", "misnamed"]) {
    expect(await run(name)).toMatchObject({
      status: "failed",
      attempts: 1,
      cause: { code: "needs_person", detail: expect.stringMatching(/certificate.*nothing was delivered/) },
    });
    expect(targets[name].received).toEqual([]);
  }
});
