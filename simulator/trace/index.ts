export { searchSchedules } from './schedule-search.ts';
export { firstDifferingStore, lastWriter, type Store, type StoreDifference, type Traceable } from './stores.ts';
