import { Reading } from "../diff/reading.svelte";
import type { StepCommand } from "../generated/engine";
import { ipc } from "../ipc/commands";
import { Draft } from "../state/draft.svelte";

/** The drafts of the questions that this window has shown. They may be newer than the engine's copies. */
const drafts = new Map<string, Draft>();

export async function draftOf(id: string): Promise<Draft> {
  const stored = await ipc.draft({ id });
  const draft = drafts.get(id) ?? new Draft(stored, (fields) => ipc.keepDraft({ id, draft: fields }));
  drafts.set(id, draft);
  return draft;
}

const readings = new WeakMap<Draft, Reading>();

/** How the user reads a question's diff, through all its revisions. */
export function readingOf(draft: Draft): Reading {
  const reading = readings.get(draft) ?? new Reading(draft.fields.viewed, (viewed) => draft.change({ viewed }));
  readings.set(draft, reading);
  return reading;
}

/** Settles once the engine has been given every draft, so that the window may close. */
export const draftsKept = () => Promise.all([...drafts.values()].map(({ kept }) => kept));

/** Names each command by its folder, the line that the model gave it and how often those have come before. */
export function commandKeys(commands: StepCommand[]): string[] {
  const texts = commands.map(({ folder, line, proposed }) => JSON.stringify([folder, proposed ?? line]));
  return texts.map((text, index) => `${text} ${texts.slice(0, index).filter((other) => other === text).length}`);
}
