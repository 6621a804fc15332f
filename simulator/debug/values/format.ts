import { formatElement, readBits } from '../../../compiler/index.ts';
import { hex, MARK, type MemoryView } from './memory.ts';
import { contentsOf, type DataValue, decode, markOf, memberOf, partOf } from './value.ts';

/** gdb's letters: hexadecimal, signed, unsigned and binary. */
export type Radix = 'x' | 'd' | 'u' | 't';

export const UNWRITTEN = '<unwritten>';
export const UNAVAILABLE = '<optimised out>';
const MOST_SCALARS = 200;
const SHORTEST_REPEAT = 10;

function formatScalar(memory: MemoryView, value: DataValue, radix?: Radix): string {
  const { type } = value;
  const contents = contentsOf(memory, value);
  const mark = markOf(contents);
  if (mark !== MARK.defined) return mark === MARK.unwritten ? UNWRITTEN : UNAVAILABLE;
  if (radix) {
    const bits = readBits(contents.bytes, 0, type.bytes);
    return { x: hex(bits), t: bits.toString(2), u: String(bits), d: String(BigInt.asIntN(8 * type.bytes, bits)) }[
      radix
    ];
  }
  const scalar = decode(type, contents.bytes);
  if (type.kind === 'real') return formatElement(type.element, scalar);
  if (type.kind === 'integer')
    return type.isBool ? String(scalar !== 0n) : (type.enumerators?.get(BigInt(scalar)) ?? String(scalar));
  const name = memory.nameOf(Number(scalar), type.kind === 'pointer' ? type.target()?.bytes : 0);
  return scalar === 0n ? 'null' : !name ? hex(scalar) : name.includes(' ') ? `${hex(scalar)} (${name})` : `&${name}`;
}

function collapseRepeats(texts: string[]): string[] {
  const collapsed: string[] = [];
  for (let start = 0, end = 0; start < texts.length; start = end) {
    while (texts[end] === texts[start]) end++;
    if (end - start >= SHORTEST_REPEAT) collapsed.push(`${texts[start]} <repeats ${end - start} times>`);
    else collapsed.push(...texts.slice(start, end));
  }
  return collapsed;
}

export function formatValue(memory: MemoryView, whole: DataValue, radix?: Radix, mostScalars = MOST_SCALARS): string {
  let left = mostScalars;
  const format = (value: DataValue): string => {
    const { type } = value;
    if (type.kind === 'record') {
      const members = type.members
        .filter((member) => member.name || member.type.kind !== 'record' || member.type.members.length > 0)
        .map((member) => `${member.name && `${member.name} = `}${format(memberOf(memory, value, member))}`);
      return `{${members.join(', ')}}`;
    }
    left--;
    if (type.kind !== 'array') return formatScalar(memory, value, radix);
    const texts: string[] = [];
    while (texts.length < type.count && left >= 0)
      texts.push(format(partOf(value, texts.length * type.element.bytes, type.element)));
    return `{${[...collapseRepeats(texts), ...(texts.length < type.count ? ['...'] : [])].join(', ')}}`;
  };
  return format(whole);
}
