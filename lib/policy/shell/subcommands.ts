import { Arguments } from "./arguments";
import { setOf, type Word } from "./types";

/** The options with a value that cluster and cloud tools commonly take before a subcommand. */
export const CLOUD_OPTIONS =
  "-n --namespace --context --kube-context --kubeconfig --profile --region --project -a --app";
const CLOUD_TOOLS = setOf("kubectl oc helm aws gcloud");

export function findSubcommand(name: string, args: Word[]): string | undefined {
  return new Arguments(args, CLOUD_TOOLS.has(name) ? CLOUD_OPTIONS : "").operands[0]?.text;
}
