/** Paces the tries of something that keeps failing. It counts passes, so a clock that jumps does not disturb it. */
export class Backoff {
  private pause = 1;
  private next = 0;

  /** `longest` is in passes. */
  constructor(private readonly longest: number) {}

  allows(pass: number): boolean {
    return pass >= this.next;
  }

  tried(pass: number): void {
    this.next = pass + this.pause;
    this.pause = Math.min(this.pause * 2, Math.max(1, this.longest));
  }
}

/** The longest pause, in seconds, between two tries that cost little, and two that read a whole file. */
export const LONGEST_PAUSE = { probe: 300, reading: 3600 } as const;
