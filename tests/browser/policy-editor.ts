import { expect } from "./support";

export const editorOf = (page) => page.getByRole("textbox", { name: "Policy" });
export const button = (page, name) => page.getByRole("button", { name });

export const onDisk = (page) => page.evaluate(() => Object.values(localStorage).join());

export async function append(page, text) {
  await editorOf(page).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(text);
}

export async function replaceAll(page, text) {
  await editorOf(page).click();
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(text);
}

export async function save(page, version) {
  await button(page, "Review and save").click();
  await button(page, `Save as version ${version}`).click();
  await expect(page.getByText(`Version ${version} is in force.`)).toBeVisible();
}
