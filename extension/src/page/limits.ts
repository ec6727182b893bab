import type { Selectors } from "../sites/site";
import { limitKindOf, limitOf, type Limit } from "../stream/limit";
import { closest, visible } from "./visible";

const NOTICES = '[role="alert"], [role="alertdialog"], [class*="toast" i], [data-testid*="limit" i]';
/** Many pages keep an invisible captcha, or its badge, mounted. One that asks something is in a dialog. */
const CAPTCHAS =
  ':is(dialog, [role="dialog"]) :is([id*="captcha" i], [class*="captcha" i], iframe[src*="captcha"], iframe[src*="challenges."])';

export interface LimitNotice {
  element: HTMLElement;
  limit: Limit;
}

/** The bans, spent quotas and captchas that the page shows. What the model or the user wrote never counts. */
export function limitNotices({ limitNotice, captcha, body, codeBlock, request, reply }: Selectors): LimitNotice[] {
  const notices: LimitNotice[] = [];
  const add = (element: HTMLElement, kind: Limit["kind"] | undefined) => {
    if (kind) notices.push({ element, limit: limitOf(kind, element.innerText) });
  };
  const isWritten = (element: Element) =>
    closest(element, body) ?? closest(element, codeBlock) ?? (!closest(element, reply) && closest(element, request));

  for (const element of visible(limitNotice)) add(element, limitKindOf(element.innerText) ?? "quota");
  for (const element of [...visible(captcha), ...visible(CAPTCHAS)]) add(element, "captcha");
  for (const element of visible(NOTICES)) {
    if (!isWritten(element)) add(element, limitKindOf(element.innerText));
  }
  return notices;
}
