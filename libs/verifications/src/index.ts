export * from './doctor';
export * from './signing-keys';
export * from './store';
export * from './verification';
