import { shortHash } from "./secrets";

const WITH_UUID = /^[^/]*\/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/**
 * The form in which `agent/key` is stored. A key outlives the erasure of its request, and one such as
 * `refund-jane@example.com` names a person, so it is hashed. A UUID, which the SDK sends, stays as it is and so costs
 * a submission nothing. So does a hash, which has no slash.
 */
export function storedKey(key: string): string {
  return WITH_UUID.test(key) || !key.includes("/") ? key : shortHash(key);
}
