import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { packagePath } from '../../compiler/index.ts';
import type { Explorer, ExploreTask, Trial } from '../../simulator/index.ts';
import type { LaunchFlags } from '../launch-flags.ts';

export interface WorkerSetup {
  file: string;
  given: LaunchFlags;
  seed: number;
}

/**
 * Shares tasks between this thread and some workers. This thread does whatever no worker has answered, so a worker
 * that is slow to start or fails changes only the time taken, and an input error is raised here, as it is without any.
 */
export class Workers {
  private readonly workers: Worker[];
  private readonly idle: Worker[] = [];
  private readonly onAnswer = new Map<Worker, (trial: Trial | undefined) => void>();

  constructor(
    private readonly explorer: Explorer,
    count: number,
    workerData: WorkerSetup,
  ) {
    this.workers = Array.from({ length: count }, () => {
      const worker = new Worker(packagePath('dist', 'explore.js'), { workerData });
      const answer = (trial: Trial | undefined): void => {
        this.onAnswer.get(worker)?.(trial);
        this.onAnswer.delete(worker);
      };
      worker.on('error', () => answer(undefined));
      return worker.on('message', (message: Trial | 'ready') => {
        if (message !== 'ready') answer(message);
        this.idle.push(worker);
      });
    });
  }

  async perform(tasks: ExploreTask[], onProgress: (done: number, total: number) => void): Promise<Trial[]> {
    const answers: (Trial | Promise<Trial | undefined>)[] = [];
    while (answers.length < tasks.length) {
      const [task, worker] = [tasks[answers.length]!, this.idle.pop()];
      if (worker) {
        answers.push(new Promise((resolve) => this.onAnswer.set(worker, resolve)));
        worker.postMessage(task);
        continue;
      }
      answers.push(this.explorer.perform(task));
      onProgress(answers.length, tasks.length);
      if (this.workers.length > 0) await setImmediate();
    }
    return (await Promise.all(answers)).map((trial, index) => trial ?? this.explorer.perform(tasks[index]!));
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }
}
