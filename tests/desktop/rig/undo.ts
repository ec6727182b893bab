import type { Client } from "./client";
import type { Files } from "./project";
import { command } from "./replies";
import type { Window } from "./window";

/** Has a command change `a.txt` and `mine.txt`, opens the preview of its undo, and unticks the second. */
export async function untickMineInUndo(main: Window, open: (files: Files) => ReturnType<Client["chat"]>) {
  const { project, approved } = await open({ "a.txt": "a\n", "mine.txt": "old\n" });
  await (await approved("Two files.", command("echo changed > a.txt && echo mine > mine.txt"))).done();
  await project.show("History");
  await main.click("Undo…");
  await main.sees("Untick any");
  await main.click("mine.txt");
  return project;
}
