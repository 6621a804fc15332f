import { stackBytes } from './call-stack.ts';
import type { Machine } from './machine.ts';
import { DIRTY_PAGES, PAGE_SHIFT } from './memory-map.ts';
import type { MachineState } from './state.ts';

const PAGE_BYTES = 1 << PAGE_SHIFT;

export interface Checkpoint {
  state: MachineState;
  /** The residents' LDS and stacks. */
  resident: Uint8Array[];
  /** The pages of global memory that were written since the checkpoint before. */
  pages: Map<number, Uint8Array>;
}

/** Saved moments of an inspectable machine's timeline. The first is the moment of construction. */
export class Checkpoints {
  /** By rising time. */
  readonly saved: Checkpoint[] = [];
  /** Global memory at the start, shadows included. */
  private readonly initial = new Map<number, Uint8Array>();
  /** The checkpoint that the dirty marks are relative to. */
  private base = 0;

  constructor(private readonly machine: Machine) {
    for (const range of this.globalRanges()) this.initial.set(range.byteOffset, range.slice());
    this.takeDirtyPages();
    this.saved.push(this.capture(new Map()));
  }

  /** Saves the present, unless a checkpoint lies at or after it. */
  save(): void {
    if (this.machine.state.time <= this.saved.at(-1)!.state.time) return;
    const pages = this.takeDirtyPages().map((page) => [page, this.pageView(page).slice()] as const);
    this.base = this.saved.push(this.capture(new Map(pages))) - 1;
  }

  /** Goes to the latest checkpoint at or before a time. */
  restore(time: number): void {
    const { machine, saved } = this;
    const index = Math.max(
      0,
      saved.findLastIndex(({ state }) => state.time <= time),
    );
    const between = saved.slice(Math.min(index, this.base) + 1, Math.max(index, this.base) + 1);
    const earlier = saved.slice(0, index + 1);
    const ranges = this.globalRanges();
    for (const page of new Set([...this.takeDirtyPages(), ...between.flatMap(({ pages }) => [...pages.keys()])])) {
      this.restorePage(page, earlier.findLast(({ pages }) => pages.has(page))?.pages.get(page), ranges);
    }
    this.base = index;
    machine.state = structuredClone(saved[index]!.state);
    for (const [position, view] of this.residentViews().entries()) view.set(saved[index]!.resident[position]!);
    machine.refreshObservation();
  }

  /** Forgets a checkpoint that is neither the first nor the last. */
  drop(index: number): void {
    const [{ pages }] = this.saved.splice(index, 1) as [Checkpoint];
    const next = this.saved[index]!.pages;
    for (const [page, bytes] of pages) if (!next.has(page)) next.set(page, bytes);
    if (this.base === index) for (const page of pages.keys()) this.machine.memory.markDirty(page * PAGE_BYTES, 1);
    if (this.base >= index) this.base--;
  }

  private capture(pages: Checkpoint['pages']): Checkpoint {
    return {
      state: structuredClone(this.machine.state),
      resident: this.residentViews().map((view) => view.slice()),
      pages,
    };
  }

  private residentViews(): Uint8Array[] {
    const { state, storage, memory, program } = this.machine;
    return state.residents.flatMap((group) => [
      storage.sharedBytesOf(group),
      ...group.waves.map((wave) => memory.view(storage.stackOf(wave), stackBytes(program, wave))),
    ]);
  }

  private globalRanges(): Uint8Array[] {
    const { allocations, memory } = this.machine;
    return allocations.all
      .filter(({ kind }) => kind === 'global')
      .flatMap(({ linear, size, undefinedDelta }) =>
        [...new Set([linear, linear + undefinedDelta])].map((start) => memory.view(start, size)),
      );
  }

  /** A page may also hold things that are not part of the timeline, so only its global bytes are put back. */
  private restorePage(page: number, saved: Uint8Array | undefined, ranges: Uint8Array[]): void {
    const pageStart = page * PAGE_BYTES;
    for (const range of ranges) {
      const [start, end] = [
        Math.max(pageStart, range.byteOffset),
        Math.min(pageStart + PAGE_BYTES, range.byteOffset + range.length),
      ];
      if (start >= end) continue;
      const [source, sourceStart] = saved ? [saved, pageStart] : [this.initial.get(range.byteOffset), range.byteOffset];
      const target = this.machine.memory.view(start, end - start);
      if (source) target.set(source.subarray(start - sourceStart, end - sourceStart));
      else target.fill(0);
    }
  }

  private pageView(page: number): Uint8Array {
    return this.machine.memory.view(page * PAGE_BYTES, PAGE_BYTES);
  }

  private takeDirtyPages(): number[] {
    const { memory } = this.machine;
    const marks = memory.view(DIRTY_PAGES, Math.ceil(memory.end / PAGE_BYTES));
    const pages: number[] = [];
    for (let page = marks.indexOf(1); page >= 0; page = marks.indexOf(1, page + 1)) pages.push(page);
    marks.fill(0);
    return pages;
  }
}
