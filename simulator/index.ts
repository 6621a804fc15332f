export * from './checks/tolerance.ts';
export { describePoint, plural } from './checks/wording.ts';
export * from './debug/index.ts';
export * from './explore/index.ts';
export * from './host/index.ts';
export { parseSchedule, type Schedule } from './scheduling/schedule.ts';
export { type RunOptions, simulate } from './simulate.ts';
export * from './timing/index.ts';
export * from './trace/index.ts';
