import { useEffect, useRef, useState } from "react";
import type { InputOf } from "@/components/shared/answers";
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
  // One at a time, so that the questions about a large draft do not pile up at the server.
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    if (input === null) return;
    let wanted = true;
    const send = async (): Promise<void> => {
      if (!wanted) return;
      const answer = await ask(name, input);
      if (wanted) setLatest({ input, answer });
    };
    const timer = setTimeout(() => {
      queue.current = queue.current.then(send);
    }, pauseMs);
    return () => {
      clearTimeout(timer);
      wanted = false;
    };
  }, [name, input, pauseMs]);
  return { answer: latest?.answer, fresh: latest !== undefined && latest.input === input };
}
