import { Failure } from "../failure";
import { explain, type Language, type Translate } from "../i18n";
import type { Notice } from "../loop/actions";
import type { View } from "../loop/loop";
import type { Limit } from "../stream/limit";

/** What the status line says. */
export function statusText({ status, chat, turns }: View, t: Translate, language: Language): string {
  if (status.kind === "idle") return "";
  if (status.kind === "failure") return status.failure ? explain(t, status.failure) : "";
  if (status.kind === "limit" && chat?.limit) return limitText(chat.limit, t, language);
  const last = turns.at(-1);
  if (status.kind === "finished" && last?.finished) {
    return last.summary ? t("status.summary", { summary: last.summary }) : t("status.taskFinished");
  }
  return t(`status.${status.kind}`, { seconds: Math.max(status.seconds ?? 0, 1) });
}

export function noticeText(notice: Notice, t: Translate): string {
  if (typeof notice === "string") return t(notice);
  if (notice instanceof Failure) return explain(t, notice);
  return t("notice.unknownMentions", { names: notice.unknownMentions.map((name) => `@${name}`).join(", ") });
}

function limitText({ kind, words, until }: Limit, t: Translate, language: Language): string {
  const time = until && new Date(until).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  const sentences = [t(`limit.${kind}`), words && t("limit.said", { words }), time && t("limit.until", { time })];
  return sentences.filter(Boolean).join(language === "en" ? " " : "");
}
