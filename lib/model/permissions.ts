import { Problem } from "./problem";
import type { Actor, AgentActor, Role, UserActor } from "./types/identity";

export const SYSTEM: Actor = { kind: "system" };

export function actorName(actor: Actor): string {
  if (actor.kind === "user") return `user:${actor.email}`;
  return actor.kind === "agent" ? `agent:${actor.name}` : actor.kind;
}

function hasRole(actor: Actor, roles: Role[]): actor is UserActor {
  return actor.kind === "user" && roles.includes(actor.role);
}

function refusal(actor: Actor, who: string): Problem {
  const you =
    actor.kind === "user"
      ? `your role is ${actor.role}`
      : `this is ${actor.kind === "agent" ? "an agent's key" : "no person"}`;
  return new Problem("forbidden", `Only ${who} may do this, and ${you}.`);
}

/** Only a person decides: not an agent, and not the command line, which has no name to record. */
export function mayDecide(actor: Actor): actor is UserActor {
  return hasRole(actor, ["admin", "reviewer"]);
}

export function requireReviewer(actor: Actor): asserts actor is UserActor {
  if (!mayDecide(actor)) throw refusal(actor, "a reviewer or an admin");
}

/** Whoever can run the command line can open the database, and so counts as an admin. */
export function requireAdmin(actor: Actor): void {
  if (actor.kind !== "cli" && !hasRole(actor, ["admin"])) throw refusal(actor, "an admin");
}

export function requireReader(actor: Actor): void {
  if (actor.kind === "agent") throw refusal(actor, "people");
}

export function requirePerson(actor: Actor): asserts actor is UserActor {
  if (actor.kind !== "user") throw refusal(actor, "people");
}

export function requireAgent(actor: Actor): asserts actor is AgentActor {
  if (actor.kind !== "agent") throw refusal(actor, "an agent");
}
