import { expect, test } from 'vitest';
import { eachLane, runLanes } from '../../tests/lanes.ts';

const withArray = (extra, index) =>
  runLanes(`%length = add i32 %id, ${extra}
    %array = alloca i32, i32 %length, align 4, addrspace(5)
    %p = getelementptr i32, ptr addrspace(5) %array, i32 ${index}
    store i32 %id, ptr addrspace(5) %p
    %r = load i32, ptr addrspace(5) %p`);

test('each lane has its own array of run-time size', () => {
  expect(withArray(1, '%id')).toMatchObject({ out: eachLane((lane) => lane), kinds: [] });
  expect(withArray(1, '%length').kinds).toContain('out-of-bounds');
  expect(() => withArray(1000, '%id')).toThrow(/run-time size over 4096 bytes/);
});
