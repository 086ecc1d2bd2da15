import { type ComponentProps, type ReactNode, useId } from "react";

interface DialogProps extends Pick<ComponentProps<"dialog">, "ref" | "aria-describedby" | "onClose" | "children"> {
  question: string;
  wide?: boolean;
}

/** Opens with `showModal()` on its ref. The native dialog holds the focus and, unlike a library's, injects no styles. */
export function Dialog({ question, wide = false, children, ...rest }: DialogProps): ReactNode {
  const id = useId();
  const width = wide ? "w-[min(36rem,calc(100%-2rem))]" : "w-[min(28rem,calc(100%-2rem))]";
  return (
    <dialog
      {...rest}
      aria-labelledby={id}
      className={`card m-auto p-5 text-left text-ink shadow-xl wrap-anywhere backdrop:bg-[#0009] ${width}`}
    >
      <h2 id={id} className="text-base font-semibold">
        {question}
      </h2>
      {children}
    </dialog>
  );
}
