import { expect } from "vitest";

export async function search(person, q, filters = {}) {
  const reply = await person.get(`/audit?${new URLSearchParams({ q, ...filters })}`);
  expect(reply.status, reply.text).toBe(200);
  return reply.body;
}

/** The request of each entry found. */
export const found = async (person, q, filters = {}) =>
  (await search(person, q, filters)).items.map(({ request }) => request);
