import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, signIn, submitSignIn, test } from "./support";

test("guesses from another address make that address wait, and not the account's owner", async ({ server, page }) => {
  test.skip(process.platform !== "linux", "Other systems answer on 127.0.0.1 alone.");
  await server.addPerson("admin@example.com", "admin");
  await page.goto("/sign-in");
  const posted = page.waitForRequest((sent) => sent.method() === "POST");
  await submitSignIn(page, "admin@example.com", "a wrong password");
  const form = await posted;
  await expect(page.getByRole("main").getByRole("alert")).toContainText("is wrong");

  // It claims to come from the owner's address.
  const headers = { ...form.headers(), "x-forwarded-for": "127.0.0.1" };
  const guess = () =>
    new Promise((resolve, reject) =>
      request(form.url(), { method: "POST", localAddress: "127.0.0.2", headers }, (reply) => resolve(text(reply)))
        .on("error", reject)
        .end(form.postDataBuffer()),
    );
  const answers = await Promise.all(Array.from({ length: 8 }, guess));
  expect(answers.filter((answer) => String(answer).includes("Too many attempts"))).toHaveLength(3);
  await signIn(page, server.url, "admin@example.com");
});
