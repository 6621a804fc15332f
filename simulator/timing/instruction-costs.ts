import {
  constantInt,
  elementCount,
  elementOf,
  globalNameOf,
  type Instruction,
  type IrType,
  type Module,
  plainName,
} from '../../compiler/index.ts';
import type { Step } from '../lanes/nodes.ts';
import type { Chip, OperationClass } from './chips.ts';

/** The machine instructions that an IR instruction becomes. `exchange` goes through the LDS crossbar. */
export type Mix = Partial<Record<OperationClass | 'exchange', number>>;

const FREE: Mix = {};
const ONE: Mix = { simple: 1 };
const FREE_OPCODES = new Set(
  'trunc bitcast freeze ptrtoint inttoptr extractvalue insertvalue shufflevector alloca unreachable fneg'.split(' '),
);
const MEMORY_OPCODES = new Set(['load', 'store', 'atomicrmw', 'cmpxchg']);
const FLOAT_OPCODES = /^(f(add|sub|mul|div|rem|cmp)|fp|[su]itofp)/;

const DIVIDE: Record<number, Mix> = {
  32: { simple: 10, transcendental: 1 },
  64: { fma64: 10, transcendental64: 1 },
};
const QUICK_DIVIDE: Mix = { simple: 1, transcendental: 1 };

/** By a function's name without mangling, prefix and types: the first match counts. For 32 bits, then for 64. */
const CALLS: [RegExp, Mix, Mix?][] = [
  [/^(lifetime|assume|expect|dbg|experimental|invariant|donothing|sched|fabs$|wave\.barrier|wavefrontsize)/, FREE],
  [
    /^(workitem|workgroup|dispatch|implicitarg|kernarg|queue|get_(local|group|num|enqueued|work_dim|global_(size|off)))/,
    FREE,
  ],
  [/^get_global_/, { simple: 2 }],
  [/^(s\.|barrier|work_group_barrier|.*mem_fence)/, { scalar: 1 }],
  [/^(mfma|smfmac|wmma)/, { matrix: 1 }],
  [/^(ds\.|sub_group_(shuffle|broadcast))/, { simple: 1, exchange: 1 }],
  [/^(wf(red|scan)|wave\.reduce|(sub|work)_group_)/, { simple: 12 }],
  [/^(fma|fmuladd|mad)$/, ONE, { fma64: 1 }],
  [/^(native_|half_|rcp|rsq$)/, QUICK_DIVIDE, { transcendental64: 1 }],
  [/^sqrt$/, { simple: 16, transcendental: 1 }, { fma64: 16, transcendental64: 1 }],
  [/^(rsqrt|exp2|log2)$/, { simple: 4, transcendental: 1 }, { fma64: 20, simple: 8 }],
  [/^(exp|log)/, { simple: 12, transcendental: 1 }, { fma64: 30, simple: 10 }],
  [/^(pow|rootn|[lt]gamma|tan$|fmod|rem(ainder|quo))/, { simple: 100, transcendental: 3 }, { fma64: 170, simple: 40 }],
  [
    /^(a?(sin|cos|tan)|erf|cbrt|hypot|length|distance|normalize)/,
    { simple: 35, transcendental: 1 },
    { fma64: 60, simple: 20 },
  ],
  [/^(mul_hi|mad_hi|[su]mul)/, { multiply: 1 }, { multiply: 4, simple: 4 }],
];

/** Whether the step's work differs between lanes. The nodes that only serve checks and the debugger do not count. */
export const isVarying = ({ nodes }: Step): boolean =>
  nodes.some((node) =>
    node.effect ? node.effect.results.some((result) => result.varying) : node.varying && node.kind !== 'capture',
  );

export const calleeName = (module: Module, { callee }: Instruction): string =>
  plainName(globalNameOf(module, callee) ?? '')
    .replace(/^(llvm\.(amdgcn\.)?|__oc[km]l_)/, '')
    .replace(/([._](v\d+)?(b?f|[iup])\d+)+$/, '');

const bitsOf = (type: IrType): number => {
  const element = elementOf(type);
  return 'bits' in element ? element.bits : 32;
};

function integerMix({ opcode, operands }: Instruction, bits: number): Mix {
  const words = Math.ceil(bits / 32);
  const constant = constantInt(operands[1]);
  const isPowerOfTwo = constant !== undefined && (constant & (constant - 1n)) === 0n;
  if (opcode === 'mul' && !isPowerOfTwo) return words > 1 ? { multiply: 3, simple: 1 } : { multiply: 1 };
  if (!/^[su](div|rem)$/.test(opcode)) return opcode === 'zext' || /sh|cmp|sext/.test(opcode) ? ONE : { simple: words };
  const sign = opcode[0] === 's' ? 1 : 0;
  if (isPowerOfTwo) return { simple: words * (1 + 3 * sign) };
  if (constant !== undefined) return { multiply: words * words * (opcode.endsWith('rem') ? 2 : 1), simple: 2 * words };
  return words > 1
    ? { simple: 90 + 20 * sign, multiply: 22, transcendental: 2 }
    : { simple: 14 + 8 * sign, multiply: 4, transcendental: 1 };
}

function floatMix({ opcode, flags }: Instruction, bits: number): Mix {
  if (opcode === 'frem') return { simple: 40, transcendental: 1 };
  if (opcode === 'fdiv')
    return bits === 64 ? DIVIDE[64]! : flags.includes('afn') || flags.includes('fast') ? QUICK_DIVIDE : DIVIDE[32]!;
  return bits < 64 ? ONE : opcode === 'fmul' ? { fma64: 1 } : { add64: 1 };
}

function callMix(module: Module, instruction: Instruction, bits: number, isFloat: boolean): Mix {
  const { callee } = instruction;
  if (callee?.kind === 'asm') {
    const count = (pattern: RegExp): number => callee.text.match(pattern)?.length ?? 0;
    return { simple: count(/^\s*v_/gm), scalar: count(/^\s*s_/gm) };
  }
  const name = globalNameOf(module, callee);
  if (name === undefined || module.functions.get(name)?.blocks.length)
    return { branch: 1, scalar: 4, simple: instruction.operands.length };
  const plain = calleeName(module, instruction);
  const known = CALLS.find(([pattern]) => pattern.test(plain));
  if (known) return (bits === 64 && known[2]) || known[1];
  return isFloat && bits === 64 ? { add64: 1 } : ONE;
}

const scaled = (mix: Mix, factor: number): Mix =>
  factor === 1 ? mix : Object.fromEntries(Object.entries(mix).map(([name, count]) => [name, count * factor]));

/** Memory accesses are costed when they happen; here they are only the instruction that starts them. */
export function mixOf(chip: Chip, module: Module, step: Step): Mix {
  const { instruction, block } = step;
  const { opcode, operands, type } = instruction;
  if (opcode === 'br' || opcode === 'switch') {
    if (instruction.blocks.length === 1) return FREE;
    const tests = instruction.blocks.length - 1;
    return { branch: tests, scalar: block.edges.some(({ condition }) => condition.varying) ? 3 * tests : 0 };
  }
  if (opcode === 'ret' || opcode === 'fence' || MEMORY_OPCODES.has(opcode))
    return opcode === 'ret' ? { scalar: 1 } : FREE;
  if (FREE_OPCODES.has(opcode) || (step.nodes.length === 0 && opcode !== 'call')) return FREE;
  if (opcode.endsWith('element') && constantInt(operands.at(-1)) !== undefined) return FREE;
  const bits = Math.max(bitsOf(type), opcode === 'getelementptr' || !operands[0] ? 0 : bitsOf(operands[0].type));
  const isFloat = FLOAT_OPCODES.test(opcode) || (opcode === 'call' && elementOf(type).kind === 'float');
  const mix =
    opcode === 'call'
      ? callMix(module, instruction, bits, isFloat)
      : isFloat
        ? floatMix(instruction, bits)
        : integerMix(instruction, bits);
  if (mix.matrix || mix.branch || instruction.callee?.kind === 'asm') return mix;
  const count = elementCount(type);
  const isPacked = mix === ONE && (bits <= 16 || (isFloat && bits === 32 && chip.hasPackedF32));
  const all = scaled(mix, isPacked ? Math.ceil(count / 2) : count);
  // The scalar unit has no floating point. Logic on conditions is logic on lane masks, which is scalar.
  if (isFloat || mix.exchange || (isVarying(step) && bits > 1)) return all;
  return { scalar: Object.values(all).reduce((sum, instructions) => sum + instructions, 0) };
}
