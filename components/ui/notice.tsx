import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./badge";
import { RefusalText } from "./refusal";

const LOOKS = {
  neutral: { Icon: Info, box: "bg-sunken", icon: "text-muted" },
  accent: { Icon: Info, box: "border-accent/25 bg-accent-soft", icon: "text-accent" },
  ok: { Icon: CircleCheck, box: "border-ok/25 bg-ok-soft", icon: "text-ok" },
  warn: { Icon: TriangleAlert, box: "border-warn/25 bg-warn-soft", icon: "text-warn" },
  danger: { Icon: CircleAlert, box: "border-danger/25 bg-danger-soft", icon: "text-danger" },
};

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  /** Set it when the notice answers something that the person just did, so that it is read out. */
  role?: "alert" | "status";
  className?: string;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, role, className = "", children }: NoticeProps): ReactNode {
  const { Icon, box, icon } = LOOKS[tone];
  return (
    <div role={role} className={`flex gap-2.5 rounded-md border px-3 py-2.5 ${box} ${className}`}>
      <Icon aria-hidden className={`mt-0.5 size-4 shrink-0 ${icon}`} />
      <div className="min-w-0 flex-1 wrap-anywhere">
        {title && <p className="font-semibold">{title}</p>}
        {children}
      </div>
    </div>
  );
}

/** The one way to show why an operation refused. */
export function ProblemNotice({ problem, className }: { problem: { detail: string }; className?: string }): ReactNode {
  return (
    <Notice tone="danger" role="alert" className={className}>
      <RefusalText problem={problem} />
    </Notice>
  );
}
