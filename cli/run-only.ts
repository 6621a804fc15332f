import { addRunCommand } from './commands/run.ts';
import { main } from './main.ts';

void main([addRunCommand]);
