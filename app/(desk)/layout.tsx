import type { ReactNode } from "react";
import { currentActor } from "@/components/server/session";
import { AccountProvider } from "@/components/session/account";
import { unwrap } from "@/components/shared/answers";
import { Header } from "@/components/shell/header";
import { holdpoint } from "@/lib/server/handle";

export default async function DeskLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const actor = await currentActor();
  // The page redirects to the sign-in, because it alone knows the way back.
  if (!actor) return children;
  const { operations, demo } = holdpoint();
  const overview = unwrap(await operations.getOverview(actor));

  return (
    <AccountProvider first={actor}>
      <div className="flex h-dvh flex-col">
        <Header actor={actor} rendered={overview} />
        {demo && (
          <aside aria-label="Notice" className="border-b bg-accent-soft px-4 py-1 text-center text-xs text-balance">
            {demo.notice}
          </aside>
        )}
        <main id="main" tabIndex={-1} className="relative min-h-0 flex-1 overflow-y-auto outline-none">
          {children}
        </main>
      </div>
    </AccountProvider>
  );
}
