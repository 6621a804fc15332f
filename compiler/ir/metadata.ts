import { constantInt, type Metadata, type MetadataNode, type Module } from './model.ts';

export const asNode = (metadata: Metadata | undefined): MetadataNode | undefined =>
  typeof metadata === 'object' && metadata?.kind === 'node' ? metadata : undefined;

export function asNumber(metadata: Metadata | undefined): number | undefined {
  if (typeof metadata === 'bigint') return Number(metadata);
  if (typeof metadata !== 'object' || metadata === null || metadata.kind === 'node') return undefined;
  const value = constantInt(metadata);
  return value === undefined ? undefined : Number(value);
}

export const nodeField = (node: MetadataNode | undefined, name: string): MetadataNode | undefined =>
  asNode(node?.fields.get(name));

export const numberField = (node: MetadataNode | undefined, name: string): number | undefined =>
  asNumber(node?.fields.get(name));

export function textField(node: MetadataNode | undefined, name: string): string | undefined {
  const value = node?.fields.get(name);
  return typeof value === 'string' ? value : undefined;
}

/** A node and those reached through `field`, one after another. Safe on the cycles that a damaged file may hold. */
export function chainOf(start: MetadataNode | undefined, field: string): MetadataNode[] {
  const chain = new Set<MetadataNode>();
  for (let node = start; node && !chain.has(node); node = nodeField(node, field)) chain.add(node);
  return [...chain];
}

export function moduleFlag(module: Module, name: string): number | undefined {
  const flags = module.namedMetadata.get('llvm.module.flags')?.items.map(asNode) ?? [];
  return asNumber(flags.find((flag) => flag?.items[1] === name)?.items[2]);
}
