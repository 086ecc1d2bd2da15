import type { ReactNode } from "react";

// In a narrow table a row's subject and remark take a line each, and its figures share as many as they need. Narrow
// is measured against the size of the text, and headings wrap where their figures do.
const STACKED =
  "@max-lg:flex @max-lg:flex-wrap @max-lg:gap-x-2 @max-lg:gap-y-1.5 @max-lg:px-4 @max-lg:py-2.5 @lg:*:px-4 @lg:*:py-2.5";
const FIGURE = "tabular-nums @max-lg:flex-[1_0_3.875rem] @lg:text-right @lg:whitespace-nowrap";

/** Up to two figures fit beside the subject at any width. */
function looksOf(figures: unknown[]): { row: string; heading: string } {
  return figures.length > 2
    ? { row: STACKED, heading: "@max-lg:sr-only" }
    : { row: "*:px-4 *:py-2.5 *:not-first:pl-0 *:not-first:text-right sm:*:not-first:whitespace-nowrap", heading: "" };
}

interface TableProps {
  label: string;
  subject: string;
  figures: string[];
  remark?: string;
  children: ReactNode;
}

/** Figures to compare, row by row. */
export function Table({ label, subject, figures, remark, children }: TableProps): ReactNode {
  const { row, heading } = looksOf(figures);
  return (
    <div className="card @container overflow-clip">
      <table aria-label={label} className="w-full text-left">
        <thead className="sticky top-0 bg-surface text-xs text-muted shadow-[0_1px_var(--color-line)]">
          <tr className={`${row} *:font-semibold`}>
            <th scope="col" className={heading}>
              {subject}
            </th>
            {figures.map((figure) => (
              <th key={figure} scope="col" className={FIGURE}>
                {figure}
              </th>
            ))}
            {remark && (
              <th scope="col" className={heading}>
                {remark}
              </th>
            )}
          </tr>
        </thead>
        <tbody className="divide-y">{children}</tbody>
      </table>
    </div>
  );
}

interface TableRowProps {
  figures: (string | number)[];
  remark?: ReactNode;
  /** The subject. */
  children: ReactNode;
}

export function TableRow({ figures, remark, children }: TableRowProps): ReactNode {
  return (
    <tr className={`${looksOf(figures).row} align-baseline`}>
      <th scope="row" className="font-normal wrap-anywhere @max-lg:w-full">
        {children}
      </th>
      {figures.map((figure, column) => (
        <td key={column} className={FIGURE}>
          {figure.toLocaleString("en")}
        </td>
      ))}
      {remark !== undefined && (
        <td className="text-[0.8125rem] text-muted @max-lg:w-full @max-lg:empty:hidden">{remark}</td>
      )}
    </tr>
  );
}
