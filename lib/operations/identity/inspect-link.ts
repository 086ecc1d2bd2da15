import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import type { LinkView } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { linkedUser, requirePasswords } from "@/lib/records/identity/credentials";

/** Changes nothing, so that a link preview cannot use the link up. */
export async function inspectLink(gate: Gate, input: unknown): Promise<LinkView> {
  requirePasswords(gate);
  const { token } = parseInput(z.strictObject({ token: z.string() }), input);
  const user = await linkedUser(gate.store.read, token, gate.now());
  return user ? { purpose: "password", email: user.email } : { purpose: "setup" };
}
