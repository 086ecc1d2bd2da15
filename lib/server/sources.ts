import type { IncomingMessage } from "node:http";
import { BlockList, isIP, isIPv6, SocketAddress } from "node:net";

const familyOf = (address: string): "ipv4" | "ipv6" => (isIPv6(address) ? "ipv6" : "ipv4");

/** From addresses, and ranges such as `10.0.0.0/8`. */
export function addressList(entries: string[]): BlockList {
  const list = new BlockList();
  for (const [address = "", bits] of entries.map((entry) => entry.split("/"))) {
    if (bits === undefined) list.addAddress(address, familyOf(address));
    else list.addSubnet(address, Number(bits), familyOf(address));
  }
  return list;
}

/** An IPv6 host can choose any address of its /64, so that network stands for it. */
function networkOf(given: string): string {
  if (!isIPv6(given)) return given;
  const { address } = new SocketAddress({ address: given, family: "ipv6" });
  // This is how a socket that listens on both families names an IPv4 client.
  if (address.includes(".")) return address.slice(address.lastIndexOf(":") + 1);
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return `${groups.slice(0, 4).join(":")}::`;
}

/**
 * Where a request comes from: the nearest address on its way that is not a trusted proxy. Each proxy appends its peer
 * to `X-Forwarded-For`, so whatever stands before that address is the client's own word.
 */
export function sourceOf({ socket, headers }: IncomingMessage, proxies: BlockList): string {
  const hops = String(headers["x-forwarded-for"] ?? "").split(",");
  let address = socket.remoteAddress ?? "";
  while (proxies.check(address, familyOf(address))) {
    // Some proxies add the port.
    const hop = (hops.pop() ?? "").trim().replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
    if (!isIP(hop)) break;
    address = hop;
  }
  return networkOf(address);
}
