"use client";

import { type ReactNode, useRef, useState } from "react";
import type { Role } from "@/lib/model/types/identity";
import type { Review } from "@/lib/model/types/request";
import { Detail } from "./detail";
import { LiveReview } from "./live-review";
import { Aftermath, Standing } from "./outcome";
import { Pane } from "./pane";
import { useDecision } from "./use-decision";
import { useKeptFocus } from "./use-kept-focus";

/** A request's own page. `first` is null for one that is too large to come with the page. */
export function RequestScreen({ id, first, viewer }: { id: string; first: Review | null; viewer: Role }): ReactNode {
  const [live] = useState(() => new LiveReview(id, first));
  const root = useRef<HTMLDivElement>(null);
  const scroller = useRef<HTMLElement>(null);
  const decider = useDecision(async () => {
    await live.refresh();
    scroller.current?.scrollTo(0, 0);
  });
  useKeptFocus(root, () => scroller.current);

  return (
    <div ref={root} className="flex h-full flex-col">
      <Pane {...{ live, decider, scroller }} unasked={false} hasBar={(review) => review?.can.decide ?? false}>
        {(review, edit) => (
          <Detail
            {...edit}
            review={review}
            ownPage
            above={<Standing review={review} viewer={viewer} onChanged={live.refresh} />}
            below={<Aftermath review={review} viewer={viewer} onChanged={live.refresh} />}
          />
        )}
      </Pane>
    </div>
  );
}
