export * from './broker';
export * from './consumer';
export * from './event';
export * from './doctor';
export * from './outbox';
