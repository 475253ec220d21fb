export * from './broker';
export * from './consumer';
export * from './doctor';
export * from './event';
export * from './outbox';
export * from './webhook';
