import type { ErrorCode } from "./generated/bridge";

export type FailureCode =
  | ErrorCode
  /** Nothing answers on the bridge's port, or something else does. */
  | "offline"
  /** The app lacks something that this extension needs. */
  | "app_outdated"
  | "no_project"
  /** The user has not turned the extension on for this page, or has turned it off. */
  | "site_off"
  /** The extension was updated or turned off under a page that is still open. */
  | "orphaned"
  /** The worker stopped in the middle of a call. Calling again starts it. */
  | "interrupted"
  | "unexpected";

export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string = code,
  ) {
    super(message);
  }

  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    return new Failure("unexpected", error instanceof Error ? error.message : String(error));
  }
}
