export * from './doctor';
export * from './lists-file';
export * from './open-lists';
export * from './open-revocations';
export * from './settings';
