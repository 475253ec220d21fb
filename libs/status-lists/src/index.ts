export * from './doctor';
export * from './key-uses';
export * from './open';
export * from './publisher';
export * from './routes';
export * from './settings';
export * from './status-lists';
export * from './store';
export { LIST_TTL_SEC } from './uploader';
