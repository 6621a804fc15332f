/** Source with its comments and literals turned to spaces, so that what remains can be searched. Offsets stay. */
export const withoutComments = (text: string): string =>
  text.replace(/\/\/(?:\\\r?\n|[^\n])*|\/\*[\s\S]*?\*\/|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,4}'/g, (part) =>
    part.replace(/[^\n]/g, ' '),
  );

/** One character for each byte, since clang counts columns and offsets in bytes. */
export const asByteString = (contents: string | Uint8Array): string => Buffer.from(contents).toString('latin1');

export function offsetAt(text: string, line: number, column: number): number {
  let start = 0;
  for (let passed = 1; passed < line; passed++) start = text.indexOf('\n', start) + 1;
  return start + column - 1;
}
