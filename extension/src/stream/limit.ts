/** The site will take no message for now. */
export interface Limit {
  kind: "ban" | "quota" | "captcha";
  /** What the site said. It is the site's text, to be shown as text. */
  words: string;
  /** When it ends, in milliseconds since 1970, if the site says. */
  until?: number;
}

const MAX_WORDS_CHARS = 300;

const KINDS: [Limit["kind"], RegExp][] = [
  ["captcha", /captcha|verify (that )?you('| a)re (a )?human|slide to verify|验证码|人机验证|安全验证|滑块/i],
  [
    "ban",
    /\b(banned|suspended)\b|(unusual|suspicious) activity|\b(account|user|you)\b.{0,30}\b(muted|deactivated|blocked|restricted|disabled)|禁言|封禁|封号|[账帐][号户].{0,10}(异常|冻结|停用|受限)/i,
  ],
  [
    "quota",
    /(reached|hit|exceeded).{0,40}(limit|cap)|limit.?(reached|exceeded)|exceeded.limit|(rate|usage).?limit|quota|too many|too frequent|out of (free )?messages|server (is )?busy|上限|限额|额度|频繁|繁忙|已?用[完尽]/i,
  ],
];

/** The kind of limit that a site's words speak of, if any. */
export function limitKindOf(words: string): Limit["kind"] | undefined {
  return KINDS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** A limit with its words on one short line. A time that is no date is left out. */
export function limitOf(kind: Limit["kind"], words: string, until?: number): Limit {
  const limit: Limit = { kind, words: words.replace(/\s+/g, " ").trim().slice(0, MAX_WORDS_CHARS) };
  if (until && !Number.isNaN(new Date(until).getTime())) limit.until = Math.round(until);
  return limit;
}
