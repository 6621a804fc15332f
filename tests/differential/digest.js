import { createHash } from 'node:crypto';

/** A short hash of a program's text or of its output's bytes. */
export const digest = (data) => createHash('sha256').update(data).digest('hex').slice(0, 16);
