import { existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { describeFileError, InputError } from '../compiler/index.ts';

/** Replaces a file whole or not at all, so that a failure never costs its old contents. */
export function writeFileAtomically(path: string, data: string | Uint8Array): void {
  const target = existsSync(path) && statSync(path).isFile() ? realpathSync(path) : path;
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    // Devices and pipes, such as /dev/stdout, cannot be replaced.
    if (existsSync(target) && !statSync(target).isFile()) return writeFileSync(target, data);
    writeFileSync(temporary, data);
    renameSync(temporary, target);
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary);
    throw new InputError(`cannot write ${path}: ${describeFileError(error)}`);
  }
}
