import { join } from "node:path";
import { alterDatabase, expect, expectFit, test, visit } from "./support";

test("an auditor saves a checkpoint, the key and an export, and they verify each other", async ({
  server,
  auditor,
}) => {
  await visit(auditor, "/audit");
  await auditor.getByRole("button", { name: "Get checkpoint" }).click();
  await expect(auditor.getByRole("figure", { name: "Checkpoint" })).toContainText("holdpoint-checkpoint-1 2 ");
  await expectFit(auditor, "Audit log");
  const files = [];
  for (const name of ["Download JSON Lines", "Save key.pem", "Save checkpoint.txt"]) {
    const [download] = await Promise.all([
      auditor.waitForEvent("download"),
      auditor.getByRole("link", { name }).click(),
    ]);
    files.push(join(server.folder, download.suggestedFilename()));
    await download.saveAs(files.at(-1));
  }
  const [log, key, checkpoint] = files;
  const found = await server.cli("audit", "verify", log, "--key", key, "--checkpoint", checkpoint);
  expect(found).toMatchObject({ ok: true, entries: 2, unvouched: 0 });

  alterDatabase(server, "update audit set actor = 'cli' where seq = 2");
  await auditor.getByRole("button", { name: "Get checkpoint" }).click();
  await expect(auditor.getByRole("main").getByRole("alert")).toContainText("not signed, because entry 2 was changed");
});
