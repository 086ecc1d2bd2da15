import type { NextConfig } from "next";

const config: NextConfig = {
  // `npm run typecheck` covers the pages along with everything else.
  typescript: { ignoreBuildErrors: true },
  poweredByHeader: false,
  images: { unoptimized: true },
  productionBrowserSourceMaps: false,
  // Between two pages no icon is named for a moment, and the browser then asks for this one.
  rewrites: async () => [{ source: "/favicon.ico", destination: "/icon.svg" }],
  experimental: {
    serverSourceMaps: false,
    turbopackSourceMaps: false,
    // An edited payload has up to 4 MiB, and crosses as a string whose quotes are escaped.
    // Those who are not signed in meet a far lower limit first, in lib/server/page-turns.ts.
    serverActions: { bodySizeLimit: "9mb" },
  },
};

export default config;
