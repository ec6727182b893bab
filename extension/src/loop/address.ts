/** Where the page is. A site may keep the chat in any part of its address. */
export const currentAddress = (): string => location.pathname + location.search + location.hash;

/** A number, a long run with a digit in it, or a longer one in mixed case. */
const LIKE_AN_ID = /^(\d+|(?=.*\d)[\w-]{8,}|(?=.*[a-z])(?=.*[A-Z])[\w-]{12,})$/;
/** These say how a chat is run, and not which one it is. */
const SETTINGS = /[?&](models?|endpoint|lang|locale|theme|__theme|token|utm_\w+)=[^&#]*/g;

/** The last part of an address that looks like an id, for a site that is not known to put one anywhere. */
export function guessChatId({ pathname, search, hash }: Pick<URL, "pathname" | "search" | "hash">): string | null {
  const parts = (pathname + search + hash).replace(SETTINGS, "").split(/[/?#&=]/);
  return parts.findLast((part) => LIKE_AN_ID.test(part)) ?? null;
}
