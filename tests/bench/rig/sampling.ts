/** What a piece of work took: its time, and the peak memory of the program that did it. */
export interface Cost {
  ms: number;
  mib: number;
}

export type Sampler<Sample> = () => Promise<Sample> | Sample;

export const percentile = (samples: number[], share: number) =>
  samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)] ?? NaN;

export const median = (samples: number[]) => percentile(samples, 0.5);

export async function repeat<Sample>(count: number, sampler: Sampler<Sample>): Promise<Sample[]> {
  const samples = [];
  while (samples.length < count) samples.push(await sampler());
  return samples;
}

/** Samples two things in turn, each going first half the time. A tenth as many rounds come before, to warm up. */
export async function interleave<Sample>(
  count: number,
  one: Sampler<Sample>,
  other: Sampler<Sample>,
): Promise<[Sample[], Sample[]]> {
  const ones: Sample[] = [];
  const others: Sample[] = [];
  for (let round = 0; round < count + Math.ceil(count / 10); round++) {
    if (round % 2 === 0) ones.push(await one());
    others.push(await other());
    if (round % 2 === 1) ones.push(await one());
  }
  return [ones.slice(-count), others.slice(-count)];
}
