"use client";

import { useLayoutEffect } from "react";

/**
 * Forms are accepted only from the public address, so a page that was opened at another one moves there. The browser
 * does this, because behind a proxy the server cannot tell which address the person used.
 */
export function PublicAddress({ url }: { url: string }): null {
  useLayoutEffect(() => {
    const { origin } = new URL(url);
    if (location.origin !== origin) location.replace(origin + location.pathname + location.search + location.hash);
  }, [url]);
  return null;
}
