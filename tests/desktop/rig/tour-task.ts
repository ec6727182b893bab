import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type en from "../../../ui/src/i18n/en.json";
import type { Project } from "./project";
import type { Window } from "./window";

/** The tour's stops on the page of the task that mended the cart. It leaves the files as they were. */
export async function tourTask(
  main: Window,
  project: Project,
  request: string,
  t: (key: keyof typeof en) => string,
  stop: (name: string, text: string) => Promise<void>,
): Promise<void> {
  const press = (key: keyof typeof en) => main.click(t(key));
  execFileSync("git", ["init", "--quiet"], { cwd: project.root });
  await main.fill(t("activity.search"), "cart.js");
  await main.click(request);
  await stop("task", t("diff.unified"));
  await press("task.view.commands");
  await stop("task-commands", "sleep 500");
  await press("task.view.changes");

  await press("task.commit");
  await stop("task-commit", t("commit.hint"));
  await press("app.cancel");
  rmSync(join(project.root, ".git"), { recursive: true });

  const changelog = project.bytes("CHANGELOG.md");
  project.write("CHANGELOG.md", changelog.toString().replace("added twice", "added more than once"));
  await press("task.undo");
  await stop("task-conflict", t("conflict.keep"));
  await press("take_back.view.effect");
  await stop("task-undo", t("diff.unified"));
  await press("take_back.view.others");
  await stop("task-others", "more than once");
  await press("app.cancel");
  project.write("CHANGELOG.md", changelog);
}
