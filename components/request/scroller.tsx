import type { ReactNode, RefObject } from "react";

interface ScrollerProps {
  ref: RefObject<HTMLElement | null>;
  label: string;
  children: ReactNode;
}

/** What scrolls above the bar with the buttons. */
export function Scroller({ ref, label, children }: ScrollerProps): ReactNode {
  return (
    <section
      ref={ref}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-1 focus-visible:outline-1"
    >
      {children}
    </section>
  );
}
