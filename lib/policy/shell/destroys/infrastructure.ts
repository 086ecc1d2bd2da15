// Commands that delete cloud resources, clusters or virtual machines.
import { CLOUD_OPTIONS } from "@/lib/policy/shell/subcommands";
import { always, byProgram, Call, says } from "./call";

/** `delete`, `delete-bucket`, `batch-delete-image`, `apps:destroy`, and so on. */
const DELETES =
  /^([a-z]+:)*(batch-)?(delete|destroy|terminate|deregister|purge|teardown|uninstall|remove|rm|rb|del)(-|:|$)/;
/** After one of these, an operand is a name. */
const TAKES_A_NAME = /^(get|describe|list|ls|show|explain|can-i|help|config|new|serve)(-|$)/;

function deletes({ args }: Call): boolean {
  const verb = new Call(args, "", CLOUD_OPTIONS).operands.find((word) => DELETES.test(word) || TAKES_A_NAME.test(word));
  return verb !== undefined && DELETES.test(verb);
}

export const INFRASTRUCTURE = byProgram({
  [`gcloud az gsutil bq doctl hcloud linode-cli scw oci eksctl fly flyctl vercel netlify wrangler firebase supabase
    neon neonctl pscale turso s3cmd cdk cdktf sst sam serverless sls kind k3d minikube colima limactl multipass vagrant
    amplify argocd flux helmfile skaffold azcopy mc lxc incus`]: deletes,
  "aws awslocal": (call) =>
    deletes(call) || call.says("schedule-key-deletion") || (call.says("s3 sync") && call.has("--delete")),
  heroku: (call) => deletes(call) || call.says("pg:reset", "pg:backups:restore"),
  "pulumi azd railway": (call) => deletes(call) || call.says("down"),
  "terraform tofu terragrunt": (call) =>
    deletes(call) || (call.says("apply") && call.args.some(({ text }) => /^--?destroy$/.test(text))),
  "kubectl oc helm": ({ args }) => DELETES.test(new Call(args, "", CLOUD_OPTIONS).operands[0] ?? ""),
  rclone: says("delete", "deletefile", "purge", "sync", "cleanup"),
  docker: says("stack rm", "stack remove", "stack down", "service rm"),
  virsh: says("undefine", "vol-delete", "vol-wipe"),
  "aws-nuke cloud-nuke": always,
});
