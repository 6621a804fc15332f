import { judgeAccess, lookUpLanes } from '../checks/access-faults.ts';
import { readUndefined, writeUndefined } from '../checks/undefined-values.ts';
import { splittingHelper } from '../codegen/access-helper.ts';
import { Callable, type WasmType } from '../wasm/code.ts';
import { Linker } from '../wasm/linker.ts';
import { Access, type AccessSite } from './access.ts';
import { HostCall, type HostSite } from './host-call.ts';
import type { LinearMemory } from './linear-memory.ts';
import type { Machine } from './machine.ts';
import { ZEROS } from './memory-map.ts';

function imported<Args extends unknown[]>(
  name: string,
  params: WasmType[],
  result: WasmType | undefined,
  run: (...args: Args) => unknown,
): Callable {
  return Object.assign(new Callable(name, params, result), { instance: run });
}

const unsigned = (mask: bigint): bigint => BigInt.asUintN(64, mask);

/** The boundary between generated code and TypeScript: the imports, and the tables that their numbers refer to. */
export class Runtime {
  readonly linker: Linker;
  readonly hosts: HostSite[] = [];
  /** The launch that is running. */
  machine!: Machine;
  private readonly accesses: AccessSite[] = [];
  private readonly accessIds = new Map<AccessSite, number>();

  readonly imports = {
    host: imported('host', ['i32'], undefined, (id: number) => {
      const host = this.hosts[id]!;
      if (!host.isPure) this.machine.express.handOver();
      host.run(new HostCall(this.machine, host, id));
    }),
    enterBlock: imported('enterBlock', ['i32'], undefined, (index: number) => {
      this.machine.express.handOver();
      this.machine.enterBlock(index);
    }),
    fault: imported(
      'fault',
      ['i32', 'i32', 'i32', 'i64'],
      'i64',
      (site: number, allocation: number, addresses: number, mask: bigint) =>
        judgeAccess(this.access(site, allocation, mask), addresses >>> 0),
    ),
    lookUp: imported('lookUp', ['i32', 'i32', 'i64'], undefined, (site: number, addresses: number, mask: bigint) =>
      lookUpLanes(this.access(site, 0, mask), addresses >>> 0),
    ),
    // Few pointers lack an allocation, so the code for those is generated only when one turns up.
    accessUnknown: imported(
      'accessUnknown',
      ['i32', 'i32', 'i32', 'i64'],
      undefined,
      (site: number, addresses: number, fieldCount: number, mask: bigint) => {
        const { shape } = this.accesses[site]!;
        const helper = splittingHelper(this, { ...shape, fields: shape.fields.slice(0, fieldCount) });
        if (!helper.instance) this.linker.compile(helper);
        (helper.instance as (...args: unknown[]) => void)(site, addresses, ZEROS, mask);
      },
    ),
    observe: this.onAccess('observe', (access) => {
      for (const observer of this.machine.observers) observer.access?.(access);
    }),
    suspect: this.onAccess('suspect', (access) => this.machine.raceFilter!.suspect(access)),
    readUndefined: this.onAccess('readUndefined', readUndefined),
    writeUndefined: this.onAccess('writeUndefined', writeUndefined),
  };

  constructor(readonly memory: LinearMemory) {
    this.linker = new Linker(memory.wasm);
  }

  idOfAccess(site: AccessSite): number {
    if (!this.accessIds.has(site)) this.accessIds.set(site, this.accesses.push(site) - 1);
    return this.accessIds.get(site)!;
  }

  private access(site: number, allocation: number, mask: bigint): Access {
    this.machine.express.handOver();
    return new Access(this.machine, this.accesses[site]!, this.machine.allocations.all[allocation]!, unsigned(mask));
  }

  private onAccess(name: string, handle: (access: Access) => void): Callable {
    return imported(name, ['i32', 'i32', 'i64'], undefined, (site: number, allocation: number, mask: bigint) =>
      handle(this.access(site, allocation, mask)),
    );
  }
}
