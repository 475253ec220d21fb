export * from './background';
export * from './context';
export * from './doctor/checks';
export * from './doctor/findings';
export type { Logger } from './log';
export * from './programs';
export * from './run-service';
export * from './server';
export * from './start-service';
