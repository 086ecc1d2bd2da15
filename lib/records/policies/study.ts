import { type Packed, pack, unpack } from "@/lib/model/problem";
import type { STUDIES } from "@/lib/policy/studies";

type Studies = typeof STUDIES;

export interface StudyTask {
  name: keyof Studies;
  input: unknown;
}

export type StudyApart = (task: StudyTask) => Promise<Packed>;

export async function runStudy({ name, input }: StudyTask): Promise<Packed> {
  const { STUDIES } = await import("@/lib/policy/studies");
  return pack(() => STUDIES[name](input as never));
}

/** Runs a study on the gate's thread for them, or here if it has none, as a command has not. */
export async function study<Name extends keyof Studies>(
  { studyApart = runStudy }: { studyApart?: StudyApart },
  name: Name,
  input: Parameters<Studies[Name]>[0],
): Promise<ReturnType<Studies[Name]>> {
  return unpack(await studyApart({ name, input })) as ReturnType<Studies[Name]>;
}
