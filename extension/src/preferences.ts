export interface Preferences {
  /** Who presses Send. It is null until the user has read the account warning and chosen. */
  sending: "automatic" | "manual" | null;
  language: "auto" | "en" | "zh-CN";
  port: number;
  /** The project for new conversations. */
  project: string | null;
  /** The size that results are fitted to. */
  resultKilobytes: number;
  /** The loop pauses after this many turns without the user. */
  maxTurns: number;
}

export const defaults: Preferences = {
  sending: null,
  language: "auto",
  port: 19876,
  project: null,
  resultKilobytes: 24,
  maxTurns: 25,
};

export const ranges = {
  port: { min: 1, max: 65535 },
  resultKilobytes: { min: 4, max: 128 },
  maxTurns: { min: 1, max: 1000 },
};

/** A control that the user pointed at, because the site's selectors no longer find it. */
export interface Pointed {
  selector: string;
  /** Its label and icon at the time. Where one button is both Send and Stop, they differ for Stop. */
  look: string;
}

export type Control = "composer" | "send";
export type Repairs = Partial<Record<Control, Pointed>>;
