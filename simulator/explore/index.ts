export { Explorer, type ExploreTask, type Trial } from './explorer.ts';
export { explore, type Outcome } from './outcomes.ts';
export type { StoryLine } from './story.ts';
