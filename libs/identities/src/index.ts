export * from './certificate';
export * from './doctor';
export * from './key-ring';
export * from './published-keys';
