export { leaveForProvider as GET } from "@/app/provider";
