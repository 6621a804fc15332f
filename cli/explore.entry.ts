// A worker thread of `gpudbg explore`. It loads the launch for itself, then answers each task with its result.
import { parentPort, workerData } from 'node:worker_threads';
import { Explorer, type Task } from '../simulator/index.ts';
import type { WorkerSetup } from './explore/workers.ts';
import { loadInput, simulationOptions } from './input.ts';

const { file, given, seed } = workerData as WorkerSetup;
const input = await loadInput(file, given);
const explorer = new Explorer(input.launch, simulationOptions(input), seed);
parentPort!.on('message', (task: Task) => parentPort!.postMessage(explorer.perform(task)));
parentPort!.postMessage('ready');
