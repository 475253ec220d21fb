export * from './batched';
export * from './batched-operations';
export * from './data-format';
export * from './deadline';
export * from './format-version';
export * from './mongodb';
export * from './redis';
