import type { Project } from "../generated/engine";

/** What the main window shows. */
export type Place =
  | { kind: "project"; id: string; task?: string }
  | { kind: "welcome" | "connections" | "connector" | "doctor" | "settings" };

export const tabs = ["activity", "history", "permissions", "paste"] as const;
export type Tab = (typeof tabs)[number];

export const isOwn = (project: Project) => project.added && !project.sample;

export function firstPlace(projects: Project[]): Place {
  const first = projects.find(isOwn);
  return first ? { kind: "project", id: first.id } : { kind: "welcome" };
}
