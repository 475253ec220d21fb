export * from './command.js';
export * from './lock.js';
export * from './peers.js';
export * from './process-identity.js';
export * from './progress.js';
