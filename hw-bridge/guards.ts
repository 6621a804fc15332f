import { ELEMENT_TYPES, type Finding, type LaunchBuffer, Random } from '../compiler/index.ts';

/** On each side of a buffer. A multiple of every runtime's alignment. */
export const GUARD_BYTES = 4096;

/** Each buffer has guards of its own, so that copying from one guard into another shows too. */
export function withGuards({ name, bytes }: LaunchBuffer): Uint8Array {
  const guarded = new Uint8Array(bytes.length + 2 * GUARD_BYTES);
  const random = Random.fromText(`guard of ${name}`);
  for (let index = 0; index < GUARD_BYTES; index++) {
    // Never 0 or 0xff, the bytes that kernels write most.
    guarded[index] = 0x80 + random.below(0x7f);
    guarded[guarded.length - 1 - index] = 0x80 + random.below(0x7f);
  }
  guarded.set(bytes, GUARD_BYTES);
  return guarded;
}

export const withoutGuards = (guarded: Uint8Array): Uint8Array => guarded.subarray(GUARD_BYTES, -GUARD_BYTES);

export function findOverrun(
  { name, type, bytes }: LaunchBuffer,
  sent: Uint8Array,
  received: Uint8Array,
): Finding | undefined {
  const elementBytes = ELEMENT_TYPES[type].bytes;
  const elements = new Set<number>();
  for (const start of [0, GUARD_BYTES + bytes.length]) {
    for (let at = start; at < start + GUARD_BYTES; at++)
      if (sent[at] !== received[at]) elements.add(Math.floor((at - GUARD_BYTES) / elementBytes));
  }
  if (elements.size === 0) return undefined;
  const [first, last] = [Math.min(...elements), Math.max(...elements)];
  const where = first === last ? `${name}[${first}]` : `between ${name}[${first}] and ${name}[${last}]`;
  return {
    kind: 'out-of-bounds',
    severity: 'error',
    message: `The kernel wrote ${where}, outside its ${bytes.length / elementBytes} elements.`,
    count: elements.size,
    sites: [],
    details: [`The device changed the ${GUARD_BYTES} guard bytes that lie on each side of the buffer.`],
    fix: 'Run it in the simulator, which names the line and the work-item.',
  };
}
