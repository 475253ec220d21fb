export * from './doctor';
export * from './open';
export * from './own-statements';
export * from './read-own';
export * from './settings';
