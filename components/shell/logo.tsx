import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 text-[0.9375rem] font-semibold tracking-tight">
      <svg viewBox="0 0 24 24" aria-hidden className="size-5.5 shrink-0">
        <rect width="24" height="24" rx="6" className="fill-accent" />
        <path d="M5 12h4M13.5 7v10M18 7v10" strokeWidth="2.4" strokeLinecap="round" className="stroke-on-accent" />
      </svg>
      {/* In a narrow header with large text, the controls need the room. */}
      <span className="@max-[14rem]:sr-only">Holdpoint</span>
    </span>
  );
}
