import {
  ELEMENT_TYPES,
  type Element,
  Elements,
  type Finding,
  type FindingSite,
  formatElement,
  InputError,
  type LaunchBuffer,
  type RunBuffer,
} from '../../compiler/index.ts';
import type { Access } from '../machine/access.ts';
import type { Allocation } from '../machine/allocations.ts';
import type { Observer } from '../machine/observer.ts';
import { plural } from './wording.ts';

/** Without `--tolerance`, floats may differ by a few units in the last place. */
export const DEFAULT_TOLERANCES: Record<string, number> = { f16: 2 ** -8, bf16: 2 ** -5, f32: 2 ** -21, f64: 2 ** -50 };

export function agree(got: Element, wanted: Element, tolerance: number): boolean {
  const [a, b] = [Number(got), Number(wanted)];
  if (typeof got === 'bigint' || typeof wanted === 'bigint')
    return Number.isInteger(a) && Number.isInteger(b) && BigInt(got) === BigInt(wanted);
  if (!Number.isFinite(a) || !Number.isFinite(b)) return Object.is(a, b);
  return Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b));
}

/** A buffer that differs from its `--check`. As an observer of a second run, it finds the write that is to blame. */
export class WrongResult implements Observer {
  private writer?: FindingSite;

  private constructor(
    readonly allocation: Allocation,
    private readonly offset: number,
    private readonly count: number,
    private readonly message: string,
  ) {}

  static find(
    buffer: RunBuffer,
    allocation: Allocation,
    expected: LaunchBuffer,
    tolerance?: number,
  ): WrongResult | undefined {
    const [got, wanted] = [new Elements(buffer), new Elements(expected)];
    if (got.length !== wanted.length) {
      throw new InputError(
        `--check ${buffer.name}: the buffer has ${plural(got.length, 'element')}, but the answer has ${wanted.length}`,
      );
    }
    const { isFloat, bytes } = ELEMENT_TYPES[buffer.type];
    const allowed = isFloat ? (tolerance ?? DEFAULT_TOLERANCES[buffer.type]!) : 0;
    let [first, count] = [-1, 0];
    for (let index = 0; index < got.length; index++) {
      if (!agree(got.at(index), wanted.at(index), allowed) && count++ === 0) first = index;
    }
    if (count === 0) return undefined;
    const values = `${formatElement(buffer.type, got.at(first))}, not ${formatElement(expected.type, wanted.at(first))}`;
    const message = `${buffer.name}[${first}] is ${values}. ${count} of ${plural(got.length, 'element')} ${count === 1 ? 'is' : 'are'} wrong.`;
    return new WrongResult(allocation, first * bytes, count, message);
  }

  access(access: Access): void {
    const { site, shape } = access.at;
    if (access.allocation !== this.allocation || shape.operation === 'load') return;
    const lane = access.lanes.findLast(
      (at) => access.offset(at) <= this.offset && this.offset < access.offset(at) + shape.size,
    );
    if (lane !== undefined) this.writer = access.machine.findings.siteOf({ site, lane, role: 'wrote it' });
  }

  toFinding(): Finding {
    const { writer, message, count } = this;
    return {
      ...{ kind: 'wrong-result', severity: 'error', message, count, sites: writer ? [writer] : [] },
      details: writer ? [] : ['No work-item wrote that element.'],
      fix: writer
        ? 'Follow the stored value back from this line. If the difference is only rounding, raise --tolerance.'
        : 'Check that the grid covers the whole buffer, and the conditions around the store.',
    };
  }
}
