export * from './examine';
export * from './signing-keys';
export * from './store';
export * from './verification';
