import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { type Colours, printable } from '../../terminal.ts';
import type { Controller } from '../controller.ts';

const TAB_WIDTH = 4;

export interface Area {
  controller: Controller;
  colours: Colours;
  width: number;
  /** Without the title. */
  height: number;
}

export interface Content {
  title: string;
  /** Follows the title. */
  note?: string;
  lines: string[];
}

/** Users' text as one harmless line. */
export const shown = (text: string): string =>
  printable(text)
    .replaceAll('\n', '\\n')
    .replace(/([^\t]*)\t/g, (_, before: string) => before + ' '.repeat(TAB_WIDTH - (before.length % TAB_WIDTH)));

export const cut = (text: string, width: number): string =>
  text.length > width ? `${text.slice(0, Math.max(0, width - 1))}…` : text;

/** The first of `count` rows to show so that one is near the middle. It moves in jumps, which are easier to follow. */
export function firstShown(row: number, count: number, height: number): number {
  const jump = Math.max(1, Math.floor(height / 2));
  return Math.max(0, Math.min(count - height, Math.floor((row - Math.floor(height / 4)) / jump) * jump));
}

export const Row = ({ text }: { text: string }): ReactElement => <Text wrap="truncate">{text || ' '}</Text>;

interface PaneProps extends Pick<Area, 'colours' | 'width' | 'height'> {
  content: Content;
  isFocused?: boolean;
}

/** The focused pane has a heavy rule, so that it shows without colour too. */
export function Pane({ content: { title, note, lines }, colours, width, height, isFocused }: PaneProps): ReactElement {
  const [rule, paint] = isFocused ? ['━', colours.cyan] : ['─', colours.dim];
  const name = cut(` ${title} `, width - 1);
  const room = width - 1 - name.length;
  const rest = note && room > 4 ? `${cut(note, room - 2)} ` : '';
  const heading =
    paint(rule) +
    colours.bold(isFocused ? paint(name) : name) +
    colours.dim(rest) +
    paint(rule.repeat(Math.max(0, room - rest.length)));
  return (
    <Box flexDirection="column" width={width} height={height + 1} flexShrink={0}>
      {[heading, ...lines.slice(0, height)].map((text, row) => (
        <Row key={row} text={text} />
      ))}
    </Box>
  );
}
