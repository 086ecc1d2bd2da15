import { useEffect, useState } from "react";
import type { InputOf } from "@/app/answers";
import { type AnswerTo, ask, type Question } from "./ask";

interface Asking<Name extends Question> {
  /** The latest one, which stays while the next is on its way. */
  answer: AnswerTo<Name> | undefined;
  /** It is the answer to the input as that stands. */
  fresh: boolean;
}

/** Asks whenever the input is another object and has stayed so for `pauseMs`. Null asks nothing. */
export function useAnswer<Name extends Question>(name: Name, input: InputOf<Name> | null, pauseMs = 0): Asking<Name> {
  const [latest, setLatest] = useState<{ input: InputOf<Name>; answer: AnswerTo<Name> }>();
  useEffect(() => {
    if (input === null) return;
    const outdated = new AbortController();
    const timer = setTimeout(async () => {
      const answer = await ask(name, input, outdated.signal);
      if (!outdated.signal.aborted) setLatest({ input, answer });
    }, pauseMs);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [name, input, pauseMs]);
  return { answer: latest?.answer, fresh: latest !== undefined && latest.input === input };
}
