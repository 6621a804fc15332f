export type { Allocation } from '../machine/allocations.ts';
export {
  type Cell,
  type CellRange,
  cellsAt,
  cellsOfAllocation,
  cellsOfRace,
  nameOfCell,
  racingOffsets,
  readCells,
} from './cells.ts';
export type { Command as DebuggerCommand } from './commands/command.ts';
export { Interpreter } from './commands/interpreter.ts';
export { type Output, Session, type SessionOptions } from './session.ts';
export { complete, Interrupted, type Task as DebugTask } from './timeline.ts';
export * from './views.ts';
