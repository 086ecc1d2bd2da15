import type { Edit, Page, RequestView } from "@/lib/model/types/request";
import type { RunView } from "@/lib/model/types/run";

function renderEdit({ original, ...rest }: Edit): string {
  return `${JSON.stringify(rest).slice(0, -1)},"original":${original}}`;
}

/** The JSON texts go in as they are stored, so that every digit survives. */
export function renderRequest(view: RequestView, extras?: { joined?: true; claimed?: boolean }): string {
  const { payload, edited, context, call, result } = view;
  const head = JSON.stringify({
    ...view,
    payload: undefined,
    edited: undefined,
    context: undefined,
    call: undefined,
    result: undefined,
  });
  const more =
    extras && (extras.joined || extras.claimed !== undefined) ? `,${JSON.stringify(extras).slice(1, -1)}` : "";
  return `${head.slice(0, -1)}${more},"payload":${payload},"edited":${edited && renderEdit(edited)},"context":${context},"call":${call},"result":${result}}`;
}

export function renderRequests({ items, next }: Page<RequestView>): string {
  return `{"items":[${items.map((view) => renderRequest(view)).join(",")}],"next":${JSON.stringify(next)}}`;
}

export function renderStep(step: RunView["transcript"][number]): string {
  if (step.kind === "request") return renderRequest(step);
  const { content, ...rest } = step;
  return `${JSON.stringify(rest).slice(0, -1)},"content":${content}}`;
}

/** All of a run up to its transcript's first step, so that the steps can follow in pieces. */
export function renderRunHead({ input, output, transcript, next, ...rest }: RunView): string {
  return `${JSON.stringify(rest).slice(0, -1)},"input":${input},"output":${output},"transcript":[`;
}

export function renderRun(run: RunView): string {
  return `${renderRunHead(run)}${run.transcript.map(renderStep).join(",")}],"next":${JSON.stringify(run.next)}}`;
}
