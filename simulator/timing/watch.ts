import type { Wave, Workgroup } from '../machine/state.ts';
import type { GroupClock } from './clocks.ts';
import { addUsage, noUsage, USE, type Usage } from './usage.ts';

const stepsOf = ({ waves }: Workgroup): number => waves.reduce((sum, { steps = 0 }) => sum + steps, 0);

/**
 * A workgroup that is being timed. A long one is watched in windows: one at its start, and another each time its steps
 * have doubled. The steps in between cost what the latest windows' did.
 */
export class Watch {
  isOpen = true;
  steps = 0;
  skippedSteps = 0;
  /** Recent windows' usage and steps, each window counting half as much as the next. */
  private readonly recent: Usage = noUsage();
  private recentSteps = 0;
  private opened: { usage: Usage; steps: number };
  private reopensAt = 0;

  constructor(
    readonly clock: GroupClock,
    readonly isTimed: boolean,
    public eventsLeft: number,
  ) {
    this.opened = { usage: clock.usageSoFar(), steps: 0 };
  }

  /** `running` is in mid-turn, `ahead` steps past what its `steps` says. */
  close(running: Wave, ahead: number): void {
    const { clock, recent, opened } = this;
    for (const { index, steps = 0 } of running.group.waves) clock.waves[index]!.countedSteps = steps;
    clock.waves[running.index]!.countedSteps += ahead;
    const steps = stepsOf(running.group) + ahead;
    addUsage(recent, recent, -0.5);
    addUsage(recent, clock.usageSoFar());
    addUsage(recent, opened.usage, -1);
    this.recentSteps = this.recentSteps / 2 + steps - opened.steps;
    this.reopensAt = 2 * steps;
    this.isOpen = false;
  }

  reopenIfDue(group: Workgroup, events: number): void {
    const steps = stepsOf(group);
    if (steps < this.reopensAt) return;
    this.catchUp(group);
    this.opened = { usage: this.clock.usageSoFar(), steps };
    this.eventsLeft = events;
    this.isOpen = true;
  }

  /** Charges the waves for the steps that went unwatched. */
  catchUp(group: Workgroup): void {
    this.steps = stepsOf(group);
    if (this.isOpen) return;
    for (const { index, steps = 0 } of group.waves) {
      const wave = this.clock.waves[index]!;
      const skipped = steps - wave.countedSteps;
      if (skipped <= 0) continue;
      const weight = skipped / Math.max(1, this.recentSteps);
      const cycles = weight * this.recent[USE.alone]!;
      addUsage(wave.usage, this.recent, weight);
      wave.usage[USE.alone]! -= cycles;
      wave.spend('untimed', cycles);
      wave.countedSteps = steps;
      this.skippedSteps += skipped;
    }
  }
}
