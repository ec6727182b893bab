// What Linux says of running processes. Memory is in MiB.

import { readdirSync, readFileSync } from "node:fs";

/** Empty for a process or a descriptor that has just gone. */
function read(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields after the program's name: the state is the first. */
const stat = (pid: number) =>
  read(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);

/** A process and all beneath it. */
function family(root: number): number[] {
  if (!read(root, "stat")) throw new Error(`The process ${root} has ended.`);
  const parents = readdirSync("/proc")
    .map(Number)
    .filter(Boolean)
    .map((pid) => ({ pid, parent: stat(pid)[1] }));
  const found = [root];
  for (const member of found) found.push(...parents.filter(({ parent }) => parent === member).map(({ pid }) => pid));
  return found;
}

const total = (root: number, of: (pid: number) => number) => family(root).reduce((sum, pid) => sum + of(pid), 0);

const memory = (file: string, field: string) => (root: number) =>
  total(root, (pid) => Number(new RegExp(`^${field}:\\s+(\\d+) kB`, "m").exec(read(pid, file))?.[1] ?? 0) / 1024);

export const resident = memory("status", "VmRSS");
export const peak = memory("status", "VmHWM");
export const proportional = memory("smaps_rollup", "Pss");

/** User and system time, with that of children that have ended, in hundredths of a second. */
export const ticks = (root: number) =>
  total(root, (pid) =>
    stat(pid)
      .slice(11, 15)
      .reduce((sum, each) => sum + each, 0),
  );

/** How often the threads that are alive have gone to sleep. It shows timers too brief to add up to a tick. */
export const wakeUps = (root: number) =>
  total(root, (pid) =>
    readdirSync(`/proc/${pid}/task`).reduce(
      (sum, thread) =>
        sum + Number(/^voluntary_ctxt_switches:\s+(\d+)/m.exec(read(pid, `task/${thread}/status`))?.[1] ?? 0),
      0,
    ),
  );

export const watches = (root: number) =>
  total(root, (pid) =>
    readdirSync(`/proc/${pid}/fdinfo`).reduce(
      (sum, descriptor) => sum + (read(pid, `fdinfo/${descriptor}`).match(/^inotify wd:/gm)?.length ?? 0),
      0,
    ),
  );
