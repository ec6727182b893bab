import { median, type Cost } from "./sampling";

const tables = {
  "Beside the peers": ["Work", "CodeDrop", "Peer", "The peer is", "Ratio", "Target"],
  "The app": ["Work", "Measured", "Target"],
  "The first message": ["Work", "Measured", "Target"],
  "Ten times the work": ["Work", "Sizes", "Time", "Ratio", "Peak memory", "Ratio", "Target"],
  "Past a limit": ["Input", "Outcome", "Time", "Peak memory", "Target"],
};

export interface Row {
  table: keyof typeof tables;
  cells: string[];
  /** Absent for a figure with no target. */
  met?: boolean;
  samples: unknown;
}

type Unit = "ms" | "MiB" | "ticks" | "times" | "watches";
type Pair<Sample> = [Sample[], Sample[]];

const singular: Partial<Record<Unit, string>> = { ticks: "tick", times: "time", watches: "watch" };

export const number = (value: number) =>
  value.toLocaleString("en", value < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });
const amount = (value: number, unit: Unit) => `${number(value)} ${value === 1 ? (singular[unit] ?? unit) : unit}`;
const times = (ratio: number) => `${ratio.toLocaleString("en", { maximumSignificantDigits: 3 })} ×`;

export function versus(work: string, peer: string, [ours, theirs]: Pair<number>, max?: number, unit: Unit = "ms"): Row {
  const ratio = median(ours) / median(theirs);
  const target = max === undefined ? "" : `≤ ${max} ×`;
  return {
    table: "Beside the peers",
    cells: [work, amount(median(ours), unit), amount(median(theirs), unit), peer, times(ratio), target],
    met: max === undefined ? undefined : ratio <= max,
    samples: { ours, theirs },
  };
}

export function alone(work: string, samples: number[], unit: Unit, max?: number): Row {
  return {
    table: "The app",
    cells: [work, amount(median(samples), unit), max === undefined ? "" : `≤ ${amount(max, unit)}`],
    met: max === undefined ? undefined : median(samples) <= max,
    samples,
  };
}

export function growth(work: string, sizes: string, [usual, tenfold]: Pair<Cost>, max = 10): Row {
  const compare = (field: keyof Cost, unit: Unit) => {
    const of = (costs: Cost[]) => median(costs.map((cost) => cost[field]));
    const ratio = of(tenfold) / of(usual);
    return { ratio, cells: [`${number(of(usual))} → ${amount(of(tenfold), unit)}`, times(ratio)] };
  };
  const time = compare("ms", "ms");
  const memory = compare("mib", "MiB");
  const bare = (costs: Cost[]) => costs.map(({ ms, mib }) => ({ ms, mib }));
  return {
    table: "Ten times the work",
    cells: [work, sizes, ...time.cells, ...memory.cells, `≤ ${max} ×`],
    met: time.ratio <= max && memory.ratio <= max,
    samples: { usual: bare(usual), tenfold: bare(tenfold) },
  };
}

export interface Ending extends Cost {
  outcome: string;
  right: boolean;
}

export function bounded(input: string, { outcome, right, ms, mib }: Ending, max: Partial<Cost>): Row {
  const target = [max.ms && amount(max.ms, "ms"), max.mib && amount(max.mib, "MiB")].filter(Boolean);
  return {
    table: "Past a limit",
    cells: [input, outcome, amount(ms, "ms"), amount(mib, "MiB"), `≤ ${target.join(", ")}`],
    met: right && ms <= (max.ms ?? ms) && mib <= (max.mib ?? mib),
    samples: { ms, mib },
  };
}

export function markdown(rows: Row[]): string {
  const verdict = ({ met }: Row) => (met === undefined ? "" : met ? "Yes" : "**No**");
  const sections = Object.entries(tables).flatMap(([title, columns]) => {
    const head = [...columns, "Met"];
    const body = rows.filter(({ table }) => table === title).map((row) => [...row.cells, verdict(row)]);
    const widths = head.map((_, at) => Math.max(3, ...[head, ...body].map((cells) => cells[at]?.length ?? 0)));
    const lines = [head, widths.map((width) => "-".repeat(width)), ...body].map(
      (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`,
    );
    return body.length > 0 ? [`### ${title}\n\n${lines.join("\n")}`] : [];
  });
  return sections.join("\n\n");
}
