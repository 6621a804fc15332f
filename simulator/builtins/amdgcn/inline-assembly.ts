import type { IrType } from '../../../compiler/index.ts';
import type { Part } from '../../lanes/nodes.ts';
import { reinterpret } from '../../lower/casts.ts';
import type { Lowering } from '../../lower/lowering.ts';
import { NotModelled } from '../../lower/pieces.ts';
import { barrier } from '../../lower/synchronisation.ts';
import { MEMORY_KIND } from '../../machine/memory-map.ts';
import type { Builtin } from '../builtin.ts';
import { findInlinePtx } from '../ptx/inline-ptx.ts';
import { drainedSpaces, waitFor } from './waiting.ts';

const NO_EFFECT = /^(s_nop|v_nop|s_sleep|s_setprio|buffer_(wbinvl1|gl[01]_inv|wbl2|inv)\w*|s_dcache_\w+)\b/;
const MOVE = /^[sv]_mov_b(?:32|64)(?:_e32)?\s+\$(\d+)\s*,\s*\$(\d+)$/;

const statementsOf = (text: string): string[] =>
  text
    .replace(/\/\*[\s\S]*?\*\/|(;|\/\/|^\s*#).*/gm, '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

function spacesWaitedFor(l: Lowering, statement: string): number {
  const encoded = /^s_waitcnt\s+(\d+|0x[\da-f]+)$/i.exec(statement)?.[1];
  if (encoded) return drainedSpaces(l, Number(encoded));
  const drains = (counters: string): boolean =>
    new RegExp(`(${counters})cnt(\\s*\\(\\s*0\\s*\\)|\\w*\\s+(null,\\s*)?(0x)?0$)`).test(statement);
  return (drains('lgkm|ds') ? MEMORY_KIND.lds : 0) | (drains('vm|vs|load|store') ? MEMORY_KIND.global : 0);
}

/** Assembly that computes nothing: comments, waits, barriers, and values that pass through to hinder the optimiser. */
const passiveAssembly =
  ({ text, constraints }: { text: string; constraints: string }): Builtin =>
  (l, { operands, args, type }) => {
    const codes = constraints.split(',').filter((code) => code && !code.startsWith('~'));
    const outputCount = codes.filter((code) => /^=(?!\*)/.test(code)).length;
    /** For each output, the argument that it holds. */
    const sources = new Map<number, number>();
    for (const [index, code] of codes.slice(outputCount).entries())
      if (/^\d+$/.test(code)) sources.set(Number(code), index);
    const actions = statementsOf(text).map((statement) => {
      const [, to, from] = (MOVE.exec(statement) ?? []).map(Number);
      if (to! < outputCount && from! >= outputCount) sources.set(to!, from! - outputCount);
      else if (!/^s_(barrier$|wait(cnt|_\w+cnt))/.test(statement) && !NO_EFFECT.test(statement))
        throw new NotModelled(`the inline assembly '${statement}'`);
      return statement;
    });
    for (const action of actions) {
      if (action !== 's_barrier') waitFor(l, spacesWaitedFor(l, action));
      else {
        barrier(l);
        l.resume();
      }
    }
    const outputs: IrType[] = outputCount === 0 ? [] : outputCount > 1 && type.kind === 'struct' ? type.fields : [type];
    return outputs.flatMap((output, index): Part[] => {
      const source = sources.get(index);
      if (source !== undefined) return reinterpret(l, args[source]!, operands[source]!.type, output);
      if (codes[index]!.includes('{')) throw new NotModelled(`inline assembly that reads the register ${codes[index]}`);
      return l.partsOf({ kind: 'undef', type: output });
    });
  };

export const inlineAssembly = (assembly: { text: string; constraints: string }): Builtin =>
  findInlinePtx(assembly) ?? passiveAssembly(assembly);
