/**
 * A queue is what one agent has waiting for one action, and a lane is the part of it that the same people can
 * approve. No name holds a tab.
 */
export interface Queue {
  agent: string;
  actionKey: string;
}

export function queueOf({ agent, actionKey }: Queue): string {
  return `${agent}\t${actionKey}`;
}

/** What any one reviewer can approve has no `audience`, and its lane has the name of the queue. */
export function laneOf(queue: Queue, audience?: string): string {
  return audience ? `${queueOf(queue)}\t${audience}` : queueOf(queue);
}
