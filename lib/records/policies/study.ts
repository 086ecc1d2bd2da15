import { Problem, type ProblemData } from "@/lib/model/problem";
import type { STUDIES } from "@/lib/policy/studies";

type Studies = typeof STUDIES;

export interface StudyTask {
  name: keyof Studies;
  input: unknown;
}

/** A class does not cross a thread. */
export type Studied = { value: unknown } | { problem: ProblemData };

export type StudyApart = (task: StudyTask) => Promise<Studied>;

export async function runStudy({ name, input }: StudyTask): Promise<Studied> {
  const { STUDIES } = await import("@/lib/policy/studies");
  try {
    return { value: STUDIES[name](input as never) };
  } catch (error) {
    if (error instanceof Problem) return { problem: error.toJSON() };
    throw error;
  }
}

/** Runs a study on the gate's thread for them, or here if it has none, as a command has not. */
export async function study<Name extends keyof Studies>(
  { studyApart = runStudy }: { studyApart?: StudyApart },
  name: Name,
  input: Parameters<Studies[Name]>[0],
): Promise<ReturnType<Studies[Name]>> {
  const studied = await studyApart({ name, input });
  if ("value" in studied) return studied.value as ReturnType<Studies[Name]>;
  const { code, detail, errors } = studied.problem;
  throw new Problem(code, detail, { errors });
}
