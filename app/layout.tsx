import type { Metadata } from "next";
import type { ReactNode } from "react";
import { DraftGuard } from "@/components/policy/draft-guard";
import { PublicAddress } from "@/components/shell/public-address";
import { CommandsProvider } from "@/components/ui/command";
import { holdpoint } from "@/lib/server/handle";
import "./globals.css";

// Every page needs the running server and its own nonce, so none can be rendered at build time.
export const dynamic = "force-dynamic";

export const metadata: Metadata = {
  title: { default: "Holdpoint", template: "%s · Holdpoint" },
  robots: { index: false, follow: false },
};

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  const { publicUrl, publicUrlIsSet, commandsNeedNpx } = holdpoint();
  return (
    <html lang="en">
      <body>
        {publicUrlIsSet && <PublicAddress url={publicUrl} />}
        <CommandsProvider needNpx={commandsNeedNpx}>{children}</CommandsProvider>
        <DraftGuard />
      </body>
    </html>
  );
}
