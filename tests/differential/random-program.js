// Seeded random IR with divergent, often irreducible, control flow and no undefined behaviour. Each work-item's result
// depends only on its id, so a sequential interpreter gives the expected values.

export const WORK_ITEMS = 80;
export const SEEDS = Array.from({ length: 120 }, (_, seed) => seed + 1);

const INTEGERS = { i1: 1, i8: 8, i13: 13, i32: 32, i48: 48, i64: 64, i128: 128 };
const FLOATS = { half: 16, float: 32, double: 64 };
const VECTOR = '<3 x i16>';
const FUEL = 12;

function generator(seed) {
  let state = seed * 2654435761;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

class Body {
  lines = [];
  count = 0;

  constructor(random, callee) {
    this.random = random;
    this.callee = callee;
  }

  emit(text) {
    this.lines.push(`  %t${this.count} = ${text}`);
    return `%t${this.count++}`;
  }

  convert({ type, value }, to) {
    if (type === to) return value;
    if (type === VECTOR) return this.convert({ type: 'i48', value: this.emit(`bitcast ${type} ${value} to i48`) }, to);
    if (to === VECTOR) return this.emit(`bitcast i48 ${this.convert({ type, value }, 'i48')} to ${to}`);
    if (FLOATS[type] && FLOATS[to])
      return this.emit(`${FLOATS[to] > FLOATS[type] ? 'fpext' : 'fptrunc'} ${type} ${value} to ${to}`);
    if (FLOATS[type]) {
      // A NaN's bits are not specified.
      const number = this.emit(
        `select i1 ${this.emit(`fcmp uno ${type} ${value}, 0.0`)}, ${type} 1.0, ${type} ${value}`,
      );
      return this.convert(
        { type: `i${FLOATS[type]}`, value: this.emit(`bitcast ${type} ${number} to i${FLOATS[type]}`) },
        to,
      );
    }
    if (FLOATS[to]) {
      const source = this.random.pick(to === 'half' ? ['i8', 'i13'] : ['i8', 'i32', 'i64']);
      return this.emit(
        `${this.random.pick(['sitofp', 'uitofp'])} ${source} ${this.convert({ type, value }, source)} to ${to}`,
      );
    }
    const cast = bitsOf(to) < bitsOf(type) ? 'trunc' : this.random.pick(['zext', 'sext']);
    return this.emit(`${cast} ${type} ${value} to ${to}`);
  }

  condition(variables) {
    const { pick } = this.random;
    const type = pick(['i1', 'i8', 'i32', 'i64', 'i128', 'float', 'half']);
    const [a, b] = [0, 1].map(() => this.convert(pick(variables), type));
    if (FLOATS[type]) return this.emit(`fcmp ${pick(['olt', 'uge', 'one', 'ueq', 'ogt', 'ule'])} ${type} ${a}, ${b}`);
    return this.emit(`icmp ${pick(['ult', 'slt', 'uge', 'sgt', 'sle', 'ne'])} ${type} ${a}, ${b}`);
  }

  integerOperation(type, a, b) {
    const opcode = this.random.pick('add sub mul xor and or add xor udiv sdiv urem srem shl lshr ashr'.split(' '));
    if (type === 'i1' && /div|rem|sh/.test(opcode)) return this.emit(`xor i1 ${a}, ${b}`);
    if (/sh/.test(opcode))
      return this.emit(`${opcode} ${type} ${a}, ${this.emit(`urem ${type} ${b}, ${INTEGERS[type]}`)}`);
    // Bit 0 set and bit 1 clear: neither 0 nor -1.
    const safe = /div|rem/.test(opcode) ? this.emit(`or ${type} ${this.emit(`and ${type} ${b}, -3`)}, 1`) : b;
    return this.emit(`${opcode} ${type} ${a}, ${safe}`);
  }

  /** A new value for `target`, from `sources`. */
  compute(target, sources) {
    const { pick, below } = this.random;
    const { type } = target;
    const [a, b] = [target.value, this.convert(pick(sources), type)];
    const index = (limit) => this.emit(`urem i32 ${this.convert(pick(sources), 'i32')}, ${limit}`);
    const choice = below(10);
    if (choice === 0) return this.emit(`select i1 ${this.condition(sources)}, ${type} ${a}, ${type} ${b}`);
    if (choice === 1) return b;
    if (choice === 2 && !target.isUniform) {
      const slot = () => this.emit(`getelementptr i64, ptr %array, i32 ${index(4)}`);
      this.lines.push(`  store i64 ${this.convert(pick(sources), 'i64')}, ptr ${slot()}`);
      return this.convert({ type: 'i64', value: this.emit(`load i64, ptr ${slot()}`) }, type);
    }
    if (choice === 3 && this.callee && !target.isUniform) {
      const [x, y] = [0, 1].map(() => this.convert(pick(sources), 'i32'));
      return this.convert({ type: 'i64', value: this.emit(`call i64 @${this.callee}(i32 ${x}, i32 ${y})`) }, type);
    }
    if (FLOATS[type]) return this.emit(`${pick(['fadd', 'fsub', 'fmul', 'fdiv'])} ${type} ${a}, ${b}`);
    if (type !== VECTOR)
      return this.integerOperation(
        type,
        a,
        below(3) ? b : this.emit(`add ${type} ${b}, ${type === 'i1' ? 1 : below(100)}`),
      );
    const element = this.emit(`extractelement ${type} ${b}, i32 ${index(3)}`);
    const mixed = this.emit(
      `shufflevector ${type} ${a}, ${type} ${b}, <3 x i32> <i32 ${below(6)}, i32 ${below(6)}, i32 ${below(6)}>`,
    );
    return this.emit(
      `add ${type} ${a}, ${this.emit(`insertelement ${type} ${mixed}, i16 ${element}, i32 ${index(3)}`)}`,
    );
  }
}

const bitsOf = (type) => Number(type.slice(1));

/** Each block's successors. A backward edge is taken only while fuel lasts, and the last block is the exit. */
function randomGraph({ below }, count) {
  const forward = (from) => Math.min(count - 1, from + 1 + below(3));
  return Array.from({ length: count - 1 }, (_, from) => {
    const shape = below(6);
    if (shape < 2) return [Math.max(0, from - below(4)), from + 1];
    return shape === 2
      ? [from + 1]
      : shape === 3
        ? [from + 1, forward(from), forward(from + 1)]
        : [forward(from + 1), from + 1];
  });
}

/** Lines that compute a hash of `%id` and the uniform `%base`, and end in `finish(hash)`. */
function randomBody(random, callee, finish) {
  const { below, pick } = random;
  const body = new Body(random, callee);
  const types = [...Object.keys(INTEGERS), ...Object.keys(FLOATS), VECTOR, 'i32', 'i32'];
  const declared = Array.from({ length: 6 }, (_, index) => ({
    type: index < 2 ? 'i32' : pick(types),
    isUniform: index % 3 === 0,
  }));
  const graph = [...randomGraph(random, 3 + below(9)), []];
  const incoming = graph.map(() => []);
  body.lines.push(
    'entry:',
    '  %array = alloca [4 x i64]',
    '  store [4 x i64] [i64 1, i64 2, i64 3, i64 4], ptr %array',
  );
  const start = declared.map(({ type, isUniform }) =>
    body.convert(
      { type: 'i32', value: body.emit(`mul i32 ${isUniform ? '%base' : '%id'}, ${1 + below(2 ** 30)}`) },
      type,
    ),
  );
  incoming[0].push({ from: 'entry', values: [...start, String(FUEL)] });
  body.lines.push('  br label %b0');

  for (const [block, targets] of graph.entries()) {
    body.lines.push(`b${block}:`, { phisOf: block });
    const variables = declared.map((variable, index) => ({ ...variable, value: `%v${block}.${index}` }));
    const sourcesFor = (isUniform) => variables.filter((variable) => variable.isUniform || !isUniform);
    for (let count = below(4); count > 0; count--) {
      const target = pick(variables);
      target.value = body.compute(target, sourcesFor(target.isUniform));
    }
    let fuel = `%v${block}.${declared.length}`;
    const deciders = sourcesFor(below(3) === 0);
    if (targets.length === 0) {
      body.lines.push(
        ...finish(
          variables.reduce(
            (hash, variable) =>
              body.emit(`add i64 ${body.emit(`mul i64 ${hash}, 1000003`)}, ${body.convert(variable, 'i64')}`),
            // The fuel is a uniform loop counter, so this shows whether each lane kept the value that it left with.
            body.emit(`zext i32 ${fuel} to i64`),
          ),
        ),
      );
    } else if (targets.length === 1) body.lines.push(`  br label %b${targets[0]}`);
    else if (targets.length === 3) {
      const subject = body.emit(`and i32 ${body.convert(pick(deciders), 'i32')}, 3`);
      body.lines.push(
        `  switch i32 ${subject}, label %b${targets[0]} [ i32 1, label %b${targets[1]} i32 2, label %b${targets[2]} ]`,
      );
    } else {
      let condition = body.condition(deciders);
      if (targets[0] <= block) {
        fuel = body.emit(`sub i32 ${fuel}, 1`);
        condition = body.emit(`and i1 ${condition}, ${body.emit(`icmp sgt i32 ${fuel}, 0`)}`);
      }
      body.lines.push(`  br i1 ${condition}, label %b${targets[0]}, label %b${targets[1]}`);
    }
    for (const target of targets)
      incoming[target].push({ from: `b${block}`, values: [...variables.map(({ value }) => value), fuel] });
  }
  const phis = (block) =>
    [...declared, { type: 'i32' }].map(
      ({ type }, index) =>
        `  %v${block}.${index} = phi ${type} ${incoming[block].map(({ from, values }) => `[ ${values[index]}, %${from} ]`).join(', ')}`,
    );
  return body.lines.flatMap((line) => (typeof line === 'string' ? line : phis(line.phisOf))).join('\n');
}

/** `@helper`, and the body of a function that stores its result to `%out[%id]`. */
export function randomProgram(seed) {
  const random = generator(seed);
  const helper = `define i64 @helper(i32 %id, i32 %base) {\n${randomBody(random, undefined, (hash) => [`  ret i64 ${hash}`])}\n}`;
  const store = (hash) => [
    '  %slot = getelementptr i64, ptr %out, i32 %id',
    `  store i64 ${hash}, ptr %slot`,
    '  ret void',
  ];
  return { helper, body: randomBody(random, 'helper', store) };
}

export function asKernel({ helper, body }) {
  const withId = body.replace('entry:', 'entry:\n  %id = call i32 @llvm.amdgcn.workitem.id.x()');
  return `${helper}\ndefine amdgpu_kernel void @k(ptr %out, i32 %base) {\n${withId}\n}\n`;
}
