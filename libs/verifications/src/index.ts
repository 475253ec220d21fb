export * from './doctor';
export * from './profiles';
export * from './signing-keys';
export * from './store';
export * from './verification';
