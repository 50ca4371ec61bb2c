// From the words of the contract's cases to those of JavaScript.

const QUOTAS = ["files-read", "bytes-read", "bytes-inflated", "bytes-spilled", "results"];

export const camelCase = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

/** Returns the policy that a case spells. */
export function policyOf({ policy = {} }) {
  const option = (key) => camelCase(QUOTAS.includes(key) ? `max-${key}` : key);
  return Object.fromEntries(Object.entries(policy).map(([key, value]) => [option(key), value]));
}
