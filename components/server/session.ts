import { redirect } from "next/navigation";
import { cache } from "react";
import { unwrap } from "@/components/shared/answers";
import { localPath, withQuery } from "@/components/shared/inputs";
import type { UserActor } from "@/lib/model/types/identity";
import { holdpoint } from "@/lib/server/handle";
import { sessionToken } from "./auth";

/** Asks the server once per request, so that a revocation or a new role holds at once. Throws if it cannot tell. */
export const currentActor = cache(async (): Promise<UserActor | null> => {
  const session = await sessionToken();
  return session ? unwrap(await holdpoint().operations.identifySession({ session })) : null;
});

/** Every page and route calls this itself: a layout is not rendered again on navigation. */
export async function requireActor(returnTo?: string): Promise<UserActor> {
  const actor = await currentActor();
  if (actor) return actor;
  const next = localPath(returnTo);
  redirect(withQuery("/sign-in", { next: next === "/" ? undefined : next }));
}
