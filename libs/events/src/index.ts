export * from './broker';
export * from './consumer';
export * from './event';
export * from './examine';
export * from './outbox';
