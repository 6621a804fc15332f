import { type Activity, describePoint, type GroupTimeline, plural } from '../../simulator/index.ts';
import type { Colours } from '../terminal.ts';

const SYMBOLS: Record<Activity, { symbol: string; colour: 'green' | 'yellow' | 'red' | 'blue' | 'dim' }> = {
  start: { symbol: '_', colour: 'dim' },
  compute: { symbol: '#', colour: 'green' },
  LDS: { symbol: 'L', colour: 'yellow' },
  memory: { symbol: 'M', colour: 'red' },
  barrier: { symbol: '.', colour: 'blue' },
  untimed: { symbol: '?', colour: 'dim' },
};
const LABEL_WIDTH = 14;

/** Each column shows the activity that is most behind its due, so that short ones that recur still show in proportion. */
function columnsOf(spans: GroupTimeline['waves'][number], cyclesPerColumn: number): Activity[] {
  const columns: Activity[] = [];
  const owed = new Map<Activity, number>();
  let first = 0;
  for (let left = 0; left + cyclesPerColumn / 2 < (spans.at(-1)?.end ?? 0); left += cyclesPerColumn) {
    const right = left + cyclesPerColumn;
    const present = new Set<Activity>();
    while (spans[first]!.end <= left) first++;
    for (let index = first; index < spans.length && spans[index]!.start < right; index++) {
      const { activity, start, end } = spans[index]!;
      owed.set(activity, (owed.get(activity) ?? 0) + Math.min(end, right) - Math.max(start, left));
      present.add(activity);
    }
    const shown = [...present].sort((a, b) => owed.get(b)! - owed.get(a)!)[0] ?? 'barrier';
    owed.set(shown, (owed.get(shown) ?? 0) - cyclesPerColumn);
    columns.push(shown);
  }
  return columns;
}

export function formatTimeline({ group, cycles, waves }: GroupTimeline, width: number, colours: Colours): string[] {
  const rows = waves.map((spans) => columnsOf(spans, cycles / Math.max(10, width - LABEL_WIDTH)));
  const paint = (activity: Activity): string => colours[SYMBOLS[activity].colour](SYMBOLS[activity].symbol);
  const shown = (Object.keys(SYMBOLS) as Activity[]).filter((activity) => rows.some((row) => row.includes(activity)));
  return [
    `${colours.bold('Timeline')} of workgroup ${describePoint(group)}, ${plural(Math.round(cycles), 'cycle')}`,
    ...rows.flatMap((row, wave) => {
      const isSame = (other?: Activity[]): boolean => String(other) === String(row);
      if (isSame(rows[wave - 1])) return [];
      let last = wave;
      while (isSame(rows[last + 1])) last++;
      return (last > wave ? `  waves ${wave}-${last}` : `  wave ${wave}`).padEnd(LABEL_WIDTH) + row.map(paint).join('');
    }),
    ' '.repeat(LABEL_WIDTH) + shown.map((activity) => `${paint(activity)} ${activity}`).join('   '),
  ];
}
