import type { UserRow } from "@/db/rows";
import { requireAsShown, type ShownValues } from "@/lib/model/shown";
import type { UserView } from "@/lib/model/types/identity";

export function userState({ passwordHash, subject, membership, revokedAt }: UserRow): UserView["state"] {
  if (revokedAt !== null) return membership === "left" ? "left" : "revoked";
  return passwordHash === null && subject === null ? "invited" : "active";
}

const STATE_CHANGES: Record<UserView["state"], string> = {
  active: "has signed in",
  invited: "has had their sign-in reset",
  left: "has left their groups",
  revoked: "has been revoked",
};

export function requireUserAsShown(user: UserRow, shown: ShownValues): void {
  const state = userState(user);
  requireAsShown(shown, {
    role: [user.role, `The role of ${user.email} has changed to ${user.role} meanwhile.`],
    state: [state, `${user.email} ${STATE_CHANGES[state]} meanwhile.`],
  });
}
