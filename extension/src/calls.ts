/** Typed calls from the popup and the content script to the service worker. */
import { browser } from "wxt/browser";
import { Failure, type FailureCode } from "./failure";
import type { Control } from "./preferences";

export interface Call {
  method: string;
  args: unknown[];
}

type Answer = { value: unknown } | { code: FailureCode; message: string };

/** An object whose methods run in the worker. */
export function remote<Api extends object>(): Api {
  return new Proxy({} as Api, {
    get:
      (_target, method: string) =>
      (...args: unknown[]) =>
        call({ method, args }),
  });
}

async function call(message: Call): Promise<unknown> {
  let answer: Answer | undefined;
  try {
    answer = await browser.runtime.sendMessage(message);
  } catch {
    throw new Failure(browser.runtime?.id ? "interrupted" : "orphaned");
  }
  if (!answer) throw new Failure("interrupted");
  if ("code" in answer) throw new Failure(answer.code, answer.message);
  return answer.value;
}

/** Runs a call on `api`, in the worker. A page that may call nothing has none. */
export async function answer(api: object | undefined, { method, args }: Call): Promise<Answer> {
  try {
    if (!api) throw new Failure("site_off");
    if (!Object.hasOwn(api, method)) throw new Failure("forbidden", `This page may not call ${method}.`);
    return { value: await Reflect.apply(Reflect.get(api, method), api, args) };
  } catch (error) {
    const { code, message } = Failure.from(error);
    return { code, message };
  }
}

/** What the worker and the popup send to a chat's tab. */
export type TabMessage = "changed" | "showApproval" | "selfCheck" | { pointAt: Control };
