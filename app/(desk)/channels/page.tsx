import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ChannelCard } from "@/components/channels/card";
import { NoChannels } from "@/components/channels/empty";
import { Heartbeat } from "@/components/channels/heartbeat";
import { KeepFresh } from "@/components/jobs/keep-fresh";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { Page } from "@/components/ui/page";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Channels" };

export default async function ChannelsPage(): Promise<ReactNode> {
  const actor = await requireActor("/channels");
  const { channels, nextDigestAt, heartbeat } = unwrap(await holdpoint().operations.listChannels(actor));
  return (
    <Page
      title="Channels"
      lead="Where Holdpoint says that it needs a person. A message carries a link, and no payload."
    >
      <KeepFresh />
      {channels.length === 0 && <NoChannels />}
      {channels.map((channel) => (
        <ChannelCard
          key={channel.name}
          channel={channel}
          nextDigestAt={nextDigestAt}
          canTest={actor.role === "admin"}
        />
      ))}
      <Heartbeat heartbeat={heartbeat} />
    </Page>
  );
}
