export interface Preferences {
  /** Who presses Send. It is null until the user has read the account warning and chosen. */
  sending: "automatic" | "manual" | null;
  language: "auto" | "en" | "zh-CN";
  /** The language that the app last said it speaks, which `auto` follows. */
  appLanguage: string | null;
  port: number;
  /** The project for new conversations. */
  project: string | null;
  /** The size that results are fitted to, where the site takes that much. */
  resultKilobytes: number;
  /** The loop pauses after this many turns without the user. */
  maxTurns: number;
  /** How long after a reply its result is sent automatically, at the earliest. */
  pauseSeconds: number;
  /** Whether a first message quotes the code that best fits the request. */
  quoteCode: boolean;
}

export const defaults: Preferences = {
  sending: null,
  language: "auto",
  appLanguage: null,
  port: 19876,
  project: null,
  resultKilobytes: 128,
  maxTurns: 25,
  pauseSeconds: 3,
  quoteCode: true,
};

export const ranges = {
  port: { min: 1, max: 65535 },
  resultKilobytes: { min: 4, max: 128 },
  maxTurns: { min: 1, max: 1000 },
  pauseSeconds: { min: 0, max: 600 },
};

/** A control that the user pointed at, because neither the site's selectors nor discovery found it. */
export interface Pointed {
  selector: string;
  /** Its label and icon at the time. Where one button is both Send and Stop, they differ for Stop. */
  look: string;
}

export const CONTROLS = ["composer", "send", "stop", "reply", "copy"] as const;
export type Control = (typeof CONTROLS)[number];
export type Repairs = Partial<Record<Control, Pointed>>;

/** The ways to send file text, from the plainest on. `loop/parcel.ts` describes each. */
export const FORMS = ["plain", "code", "file", "spaces", "encoded"] as const;
export type Form = (typeof FORMS)[number];

/** What a site's requests have shown. */
export interface Learned {
  /** The form in which file text is sent, since the site altered the ones before it. */
  form: Form;
  /** An attached file's text went into the request for a reply. */
  takesFiles: boolean;
}

export const nothingLearned: Learned = { form: "plain", takesFiles: false };
