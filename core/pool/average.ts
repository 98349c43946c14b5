/** A mean of the first samples, and from then on a moving one that forgets. */
export interface Average {
  value: number;
  samples: number;
}

const memory = 24;

export function newAverage(): Average {
  return { value: 0, samples: 0 };
}

export function blend(average: Average, sample: number): void {
  average.samples = Math.min(average.samples + 1, memory);
  average.value += (sample - average.value) / average.samples;
}
