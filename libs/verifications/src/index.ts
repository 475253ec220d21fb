export * from './capabilities';
export * from './doctor';
export * from './profiles';
export * from './request-parameters';
export * from './signing-keys';
export * from './store';
export * from './verification';
