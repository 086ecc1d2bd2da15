import { amount, section, name as validName } from "./fields";
import { compileGlob } from "./names";
import type { Policy, Price } from "./policy";
import type { Source } from "./source";

export const PRICE = section({
  input: amount,
  output: amount,
  cachedInput: amount.optional(),
  cacheWrite: amount.optional(),
});

export function readModels(source: Source, declared: Record<string, unknown>): Policy["priceOf"] {
  const prices = new Map<string, Price>();
  for (const [name, value] of source.entriesIgnoringCase("models", declared, "model")) {
    const path = ["models", name];
    source.read(validName, name, path);
    const price = source.read(PRICE, value, path);
    if (!price) continue;
    const { input, output, cachedInput = input, cacheWrite = input } = price;
    prices.set(name.toLowerCase(), { input, cachedInput, cacheWrite, output });
  }
  const patterns = [...prices]
    .filter(([name]) => name.includes("*"))
    .map(([name, price]) => ({ fits: compileGlob(name), letters: name.replaceAll("*", "").length, price }))
    .sort((one, other) => other.letters - one.letters);

  return (model) => {
    const folded = model.toLowerCase();
    return prices.get(folded) ?? patterns.find(({ fits }) => fits(folded))?.price;
  };
}
