import type { Chip } from './chips.ts';
import type { Occupancy } from './occupancy.ts';
import { contended, isOfUnit, RESOURCES, serversOf, type Usage } from './usage.ts';

/** The average workgroup, on a unit of its own. */
export interface TypicalGroup {
  usage: Usage;
  time: number;
  uncontendedTime: number;
}

export interface DeviceTime {
  cycles: number;
  /** How many times longer a workgroup takes among the others than alone. */
  slowdown: number;
  /** For each resource, the share of a round for which it is busy. */
  utilisation: number[];
  busiest: number;
  /** The share of the time that is waves' own issue and waiting; the rest is queueing for the busiest resource. */
  latencyShare: number;
}

/** A launch is rounds of as many workgroups as fit, and lasts at least as long as its longest workgroup. */
export function deviceTime(
  chip: Chip,
  occupancy: Occupancy,
  groups: number,
  typical: TypicalGroup,
  longest: number,
): DeviceTime {
  const { usage, time } = typical;
  const loadsOf = (running: number): number[] =>
    RESOURCES.map((_, resource) =>
      isOfUnit(resource)
        ? (Math.ceil(running / chip.units) * usage[resource]!) / serversOf(chip, resource)
        : running * usage[resource]!,
    );
  const ownOf = (resource: number): number =>
    usage[resource]! / Math.min(serversOf(chip, resource), occupancy.wavesPerGroup);
  const roundOf = (running: number): number =>
    running === 0 ? 0 : Math.max(...loadsOf(running).map((load, resource) => contended(time, ownOf(resource), load)));
  const running = Math.min(groups, occupancy.groupsPerUnit * chip.units);
  const groupCycles = roundOf(running);
  const loads = loadsOf(running);
  // The workgroups of a last, partial round start as slots come free, so they overlap the round before.
  const rest = groups % running;
  const last = (roundOf(rest) + (groupCycles * rest) / running) / 2;
  const rounds = Math.floor(groups / running) * groupCycles + last;
  return {
    cycles: Math.max(rounds, longest),
    slowdown: groupCycles / time,
    utilisation: loads.map((load) => load / groupCycles),
    busiest: loads.indexOf(Math.max(...loads)),
    latencyShare: longest > rounds ? 1 : (typical.uncontendedTime / groupCycles) ** 2,
  };
}
