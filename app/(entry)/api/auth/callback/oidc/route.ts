export { returnFromProvider as GET } from "@/app/provider";
