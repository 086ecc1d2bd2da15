import type { ComponentProps, MouseEvent, ReactNode } from "react";

const VARIANTS = {
  primary: "border-transparent bg-accent text-on-accent hover:bg-accent/90",
  secondary: "border-edge/50 bg-surface text-ink hover:bg-sunken",
  quiet: "border-transparent text-muted hover:bg-sunken hover:text-ink",
  ok: "border-transparent bg-ok text-on-accent hover:bg-ok/90",
  danger: "border-transparent bg-danger text-on-accent hover:bg-danger/90",
};

const SIZES = {
  sm: "min-h-8 px-2 text-[0.8125rem] sm:px-2.5",
  md: "min-h-9 px-3.5 text-sm",
  lg: "min-h-11 px-5 text-sm",
};

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  className?: string;
}

/** For links that look like buttons. */
export function buttonClass({ variant = "secondary", size = "md", className = "" }: Look = {}): string {
  return `inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium disabled:opacity-60 aria-disabled:pointer-events-none aria-disabled:opacity-60 [&>svg]:size-4 [&>svg]:shrink-0 ${VARIANTS[variant]} ${SIZES[size]} ${className}`;
}

/**
 * A button that sends something is given `busy`, true or false. It ignores the second click of a double click. While
 * busy it does nothing, but keeps the focus, which a disabled one would drop.
 */
export function Button({
  variant,
  size,
  className,
  busy,
  type = "button",
  onClick,
  ...rest
}: Look & { busy?: boolean } & ComponentProps<"button">): ReactNode {
  function clickOnce(event: MouseEvent<HTMLButtonElement>): void {
    if (busy || event.detail > 1) event.preventDefault();
    else onClick?.(event);
  }
  return (
    <button
      {...rest}
      type={type}
      onClick={busy === undefined ? onClick : clickOnce}
      aria-disabled={busy || undefined}
      className={buttonClass({ variant, size, className })}
    />
  );
}
